import { stringify } from 'yaml';

/**
 * Plans in the formats that keep their own progress. Each builder returns the files by path from the repository's root.
 *
 * `phases` is a list of lists of tasks. A task is `{}` or has any of: id, title, status, edgeCases, body, check,
 * fields (more front matter), file (false for none), and tableStatus; for backlog also priority, labels, dependencies,
 * shelf, and listed (false to leave it out of the table). As in plans.ts, it has to create task-ID.txt.
 */

export const planPath = (topic = 'auth') => `docs/workflow/planning/${topic}.md`;
export const trackingFile = (topic = 'auth') => `docs/workflow/implementation/${topic}.md`;
export const localTaskPath = (id, topic = 'auth') => `docs/workflow/planning/${topic}/${id}.md`;
export const backlogTaskPath = (id, shelf = 'tasks', folder = 'backlog') =>
  `${folder}/${shelf}/${id.toLowerCase()} - Part.md`;

/** The ids are auth-1-1, auth-1-2, auth-2-1, ... */
export function localMarkdownPlan(phases = [[{}, {}], [{}]], options = {}) {
  const { topic = 'auth' } = options;
  const named = phases.map((tasks, phase) =>
    tasks.map((task, at) => withDefaults(task, `${topic}-${phase + 1}-${at + 1}`, phase + 1)),
  );
  const files = indexFiles('local-markdown', named, options);
  for (const task of named.flat().filter(({ file }) => file)) {
    const { id, phase, status = 'pending', title, fields } = task;
    files[localTaskPath(id, topic)] = `${frontMatter({ id, phase, status, ...fields })}
# ${title}

## Goal

${workOf(task)}

## Tests

- \`it makes the part\`

## Acceptance Criteria

- [ ] Part ${id} exists
`;
  }
  return files;
}

/** The ids are task-1, task-2, ... `config` has lines for backlog's config.yml. */
export function backlogPlan(phases = [[{}, {}], [{}]], options = {}) {
  const { config = 'statuses: ["To Do", "In Progress", "Done"]', folder = 'backlog' } = options;
  let count = 0;
  const named = phases.map((tasks, phase) => tasks.map((task) => withDefaults(task, `task-${++count}`, phase + 1)));
  const files = indexFiles('backlog-md', named, options);
  files[`${folder}/config.yml`] = `project_name: "Sample"\n${config}\n`;
  for (const task of named.flat().filter(({ file }) => file)) {
    const { id, title, status = 'To Do', labels = [`phase-${task.phase}`], dependencies = [], priority } = task;
    const fields = { id: id.toUpperCase(), title, status, labels, dependencies, priority, ...task.fields };
    files[backlogTaskPath(id, task.shelf, folder)] = `${frontMatter(fields)}
## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
${workOf(task)}
<!-- SECTION:DESCRIPTION:END -->

## Acceptance Criteria
<!-- AC:BEGIN -->
- [ ] #1 Part ${id} exists
- [ ] #2 Nothing else changes
<!-- AC:END -->
`;
  }
  return files;
}

/** For a box, or anything else with `write(path, text)`. */
export function writeFiles(box, files) {
  for (const [path, text] of Object.entries(files)) box.write(path, text);
}

function withDefaults(task, usualId, phase) {
  const { id = usualId } = task;
  return { id, phase, title: `Part ${id}`, edgeCases: 'none', file: true, listed: true, ...task };
}

function workOf({ id, body = `Make part ${id}.`, check = `test -f task-${id}.txt` }) {
  return `${body}\n\n**Files:**\n- Create: \`task-${id}.txt\`${check ? `\n\nRun: \`${check}\`\nExpected: PASS` : ''}`;
}

function frontMatter(fields) {
  return `---\n${stringify(fields)}---\n`;
}

/** `external` has the items under External Dependencies, and `fields` more front matter. */
function indexFiles(format, phases, { topic = 'auth', status = 'concluded', external = [], fields }) {
  const row = ({ id, title, edgeCases, status, tableStatus = (format === 'local-markdown' && status) || 'pending' }) =>
    `| ${id} | ${title} | ${edgeCases} | ${tableStatus} |`;
  const sections = phases.map(
    (tasks, at) => `### Phase ${at + 1}: Stage ${at + 1}
status: approved

**Acceptance**:
- [ ] Stage ${at + 1} works

#### Tasks
| ID | Name | Edge Cases | Status |
|----|------|------------|--------|
${tasks
  .filter(({ listed }) => listed)
  .map(row)
  .join('\n')}
`,
  );
  const specification = `../specification/${topic}.md`;
  return {
    [`docs/workflow/specification/${topic}.md`]: `# Specification of ${topic}\n`,
    [planPath(topic)]: `${frontMatter({ topic, status, format, specification, ...fields })}
# Plan: ${topic}

**Goal**: Build the parts.

## Phases

${sections.join('\n')}
## External Dependencies

${external.map((item) => `- ${item}`).join('\n') || 'No external dependencies.'}
`,
  };
}
