import { KliqueError } from '../errors.ts';
import type { Role } from '../workflow/state.ts';

const PLACEHOLDERS = [
  ...['id', 'title', 'worktree', 'task', 'amendments', 'context', 'rules', 'report'],
  ...['round', 'checks', 'summary', 'diff', 'prompt', 'alerts', 'notes'],
] as const;

export type Fields = Record<(typeof PLACEHOLDERS)[number], string>;

const PLACEHOLDER = /\{\{\s*(\w+)\s*\}\}/g;

const SPEC_FOCUS = `Judge whether the change does what the task asks: all of it, and nothing else.

- Go through the task's steps, files and acceptance criteria, and find each in the change. The implementer's summary is a claim, not evidence.
- Look for what is missing, stubbed or hard-coded, for tests that were weakened or cannot fail, and for work that belongs to another task.
- A departure from the plan's sample code is fine when the result does what the task means.`;

const QUALITY_FOCUS = `Judge whether the change is sound enough to keep.

- Look for bugs, unhandled errors and edge cases, security holes, and tests that would pass on broken code.
- Look for needless complexity, for copies of what the repository already has, and for breaks with the conventions of the code around it.
- What the task itself prescribes is settled. If you disagree with it, leave a note.`;

/** What follows the opening of every brief. `evidence` are the placeholders that only some roles get. */
function body(taskHeading: string, ...evidence: (keyof Fields)[]): string {
  const before = ['{{round}}', '{{rules}}', `## ${taskHeading}`, '{{task}}', '{{amendments}}', '{{context}}'];
  return [...before, '{{notes}}', ...evidence.map((name) => `{{${name}}}`), '{{report}}'].join('\n\n');
}

const IMPLEMENTER = `# Implement task {{id}}: {{title}}

You are implementing one task, in the git worktree {{worktree}}.

${body('The task', 'checks')}`;

const BY_AN_AGENT = 'Another agent has implemented this task in the git worktree {{worktree}}.';
const MADE_ELSEWHERE =
  'This work was made elsewhere. The git worktree {{worktree}} has a copy of it, as uncommitted changes on its base.';

function reviewing(heading: string, focus: string): string {
  return `# ${heading} task {{id}}: {{title}}

{{alerts}}

## Your job

${BY_AN_AGENT} ${focus}

${body('The task', 'summary', 'checks', 'diff')}`;
}

const FINAL_REVIEWER = `# {{title}}

{{alerts}}

## Your job

Other agents have built several tasks on one branch, in the git worktree {{worktree}}. Each task has been checked and reviewed by itself, unless the list of tasks below says otherwise. Read the change as a whole, and judge what no review of one task could see.

- Do the tasks together reach the goal? Look for parts that were built and never connected, and for what fell between two tasks.
- Do they agree with each other in names, data shapes and error handling? Look for duplicates, leftovers, and docs that a later task made false.
- Your issues become one more task, and there is no second final review. So make each issue complete enough to act on.

${body('What the branch should deliver', 'diff')}`;

const TEMPLATES: Record<Role, string> = {
  implementer: IMPLEMENTER,
  verifier: reviewing('Verify', 'Verify it by carrying out this instruction:\n\n{{prompt}}'),
  'spec-reviewer': reviewing('Spec review of', `${SPEC_FOCUS}\n- Leave style and design to the quality review.`),
  'quality-reviewer': reviewing(
    'Quality review of',
    `${QUALITY_FOCUS}\n- Leave what the task lacks to the spec review.`,
  ),
  reviewer: reviewing('Review of', `${SPEC_FOCUS}\n\n${QUALITY_FOCUS}`),
  'final-reviewer': FINAL_REVIEWER,
};

export function templateFor(role: Role, isGivenWork: boolean): string {
  return isGivenWork ? TEMPLATES[role].replace(BY_AN_AGENT, MADE_ELSEWHERE) : TEMPLATES[role];
}

/** One pass, so that braces in a task or a diff stay as they are. */
export function fill(template: string, fields: Fields): string {
  // An agent that is not told of these would work on the wrong thing, or never finish.
  const lacking = (...names: (keyof Fields)[]) =>
    names.filter((name) => !placeholdersIn(template).includes(name)).map((name) => `{{${name}}}`);
  const blocks = [
    ...lacking('alerts'),
    ...template.trim().split(/\n{2,}/),
    ...lacking('round', 'notes', 'amendments', 'report'),
  ];
  const values = new Map<string, string>(Object.entries(fields));
  const filled = blocks.map((block) => block.replace(PLACEHOLDER, (whole, name: string) => values.get(name) ?? whole));
  return `${filled.filter((block) => block.trim()).join('\n\n')}\n`;
}

export function checkTemplate(template: string, path: string): void {
  const unknown = placeholdersIn(template).find((name) => !PLACEHOLDERS.some((known) => known === name));
  if (!unknown) return;
  const line = template.split('\n').findIndex((text) => placeholdersIn(text).includes(unknown)) + 1;
  throw new KliqueError(
    `${path}:${line}: {{${unknown}}} is not a placeholder.`,
    `Use any of: ${PLACEHOLDERS.join(', ')}.`,
  );
}

function placeholdersIn(template: string): string[] {
  return [...template.matchAll(PLACEHOLDER)].map((match) => match[1] ?? '');
}
