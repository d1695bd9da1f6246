export const CURSOR_PATH = '.cursor/plans/seed_trays_0a1b2c3d.plan.md';
export const CURSOR = `---
name: Seed trays
overview: Track what grows in each tray.
todos:
  - id: table
    content: Add the trays table
    status: completed
  - id: page
    content: "Show the trays: one a row"
    status: pending
    dependencies:
      - store
  - id: store
    content: Store a tray's seeds
    status: in_progress
isProject: false
---

# Seed trays

A tray holds twelve cells.
`;

export const GSD_PATH = '.planning/phases/02-trays/02-01-PLAN.md';
export const GSD = `---
phase: 02-trays
plan: 01
---

<objective>
Track trays. Growers lose them.
</objective>

<execution_context>
@~/.claude/get-shit-done/workflows/execute-plan.md
</execution_context>

<tasks>

<task type="auto">
  <name>Task 1: Add the tray type</name>
  <files>src/tray.js, src/cell.js</files>
  <action>Refuse a count < 1 & say so.</action>
  <verify>
    <automated>test -f README.md &amp;&amp; test -d .planning</automated>
  </verify>
  <done>A tray has cells.</done>
</task>

<task type="checkpoint:human-verify" gate="blocking">
  <what-built>The tray type</what-built>
  <how-to-verify>Look at a tray.</how-to-verify>
</task>

<task type="auto">
  <name>Task 2: List the trays</name>
  <action>Newest first.</action>
</task>

</tasks>

<output>
After completion, create 02-01-SUMMARY.md
</output>
`;

export const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

export const RALPH = json({
  project: 'Nursery',
  branchName: 'ralph/seed-trays',
  description: 'Track trays.',
  userStories: [
    { id: 'US-001', title: 'List trays', acceptanceCriteria: ['Newest first'], priority: 3, passes: false },
    { id: 'US-002', title: 'Add the table', priority: 1, passes: true },
    { id: 'US-003', title: 'Add a tray', priority: 2, passes: false, technicalNotes: 'Twelve cells.' },
  ],
});

export const TASK_MASTER_PATH = '.taskmaster/tasks/tasks.json';
export const TASKS = [
  { id: 1, title: 'List trays', details: 'Newest first.', status: 'pending', dependencies: ['2.1'] },
  {
    id: 2,
    title: 'Add a tray',
    status: 'in-progress',
    subtasks: [
      { id: 1, title: 'The type', status: 'done' },
      { id: 2, title: 'The form', details: 'Twelve cells.', status: 'pending' },
    ],
  },
];
export const TASK_MASTER = json({ master: { tasks: TASKS } });
