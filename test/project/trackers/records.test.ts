import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadPlan, requireTasks } from '../../../src/project/plans/load.ts';
import { outlineOf } from '../../../src/project/plans/outline.ts';
import { folder, SAVED_AS } from './folder.ts';
import {
  CURSOR,
  CURSOR_PATH,
  GSD,
  GSD_PATH,
  json,
  RALPH,
  TASK_MASTER,
  TASK_MASTER_PATH,
  TASKS,
} from './record-plans.ts';

const read = (name, text, others = {}) => folder({ [name]: text, ...others }).load(name).plan;
const listed = ({ tasks }) => tasks.map(({ address, title, done }) => `${address} ${title}${done ? ' ✓' : ''}`);
const messages = ({ warnings }) => warnings.map(({ message }) => message);
const todos = (lines, body = '') => read(CURSOR_PATH, `---\ntodos:\n${lines}\n---\n${body}`);
const gsdOf = (tasks, others) => read(GSD_PATH, `<tasks>\n${tasks}\n</tasks>\n`, others);
const auto = (name, more = '') => `<task type="auto">\n<name>${name}</name>\n${more}\n</task>\n`;

const FORMS = [
  [
    'cursor',
    CURSOR_PATH,
    CURSOR,
    'seed_trays',
    ['table Add the trays table ✓', "store Store a tray's seeds", 'page Show the trays: one a row'],
  ],
  ['gsd', GSD_PATH, GSD, '02-trays-01', ['1 Add the tray type', '2 List the trays']],
  ['ralph', 'prd.json', RALPH, 'seed-trays', ['US-002 Add the table ✓', 'US-003 Add a tray', 'US-001 List trays']],
  ['task-master', TASK_MASTER_PATH, TASK_MASTER, 'task-master', ['2 Add a tray', '1 List trays']],
];

describe.each(FORMS)('%s', (format, name, text, topic, tasks) => {
  test.each(Object.entries(SAVED_AS))('is read in the order of its work, saved with %s', (_, save) => {
    const plan = read(name, save(text));
    expect([plan.format, plan.topic, listed(plan)]).toEqual([format, topic, tasks]);
    expect(outlineOf(plan)).toEqual(outlineOf(read(name, text)));
  });

  test('keys, tags and statuses may be in capitals', () => {
    const words = /(?<=^[ "-]*)\w+(?="?:)|(?<=<\/?)[\w-]+|(?<=status"?: "?)[\w-]+/gm;
    expect(
      listed(
        read(
          name,
          text.replace(words, (word) => word.toUpperCase()),
        ),
      ),
    ).toEqual(tasks);
  });

  test('marking, also twice, leaves each task the same to the run', async () => {
    const box = folder({ [name]: text });
    const { plan } = box.load(name);
    const identities = (one) =>
      outlineOf(one).map(({ address, fingerprint, context }) => [address, fingerprint, context]);
    for (const task of [...plan.tasks, ...plan.tasks])
      await box.mark('markDone', name, task.id, { plan, isLast: true });
    const after = box.load(name).plan;
    expect(after.tasks.filter(({ done }) => !done)).toEqual([]);
    expect(identities(after)).toEqual(identities(plan));
  });

  test('a file that is cut short anywhere is read or refused, and nothing crashes', () => {
    const box = folder();
    const cutAt = (length) => {
      box.write(name, text.slice(0, length));
      try {
        expect(box.load(name).plan.tasks.length).toBeLessThanOrEqual(tasks.length);
      } catch (error) {
        expect(error.problem).toMatch(/^\S+:\d+: /);
      }
    };
    fc.assert(fc.property(fc.nat(text.length), cutAt), { seed: 1, numRuns: 60 });
  });

  test('a run from an earlier release goes on reading it as markdown', () => {
    const box = folder({ [name]: text });
    const { plan } = loadPlan(box.path(name), { repo: box.root, allowChecks: [], isEarlierReading: true });
    expect(plan).toMatchObject({ format: null, topic: null, tasks: [] });
  });
});

test.each([
  ['a status', CURSOR_PATH, CURSOR, 'store', 'status: in_progress', 'status: completed'],
  [
    'a quoted status',
    CURSOR_PATH,
    CURSOR.replace('in_progress', "'pending' # soon"),
    'store',
    "'pending'",
    "'completed'",
  ],
  ['an empty status', CURSOR_PATH, CURSOR.replace(' in_progress', ''), 'store', 'status:\n', 'status: completed\n'],
  ['no status', CURSOR_PATH, '---\ntodos:\n- content: Sow\n---\n', '1', '- content', '- status: completed\n  content'],
  [
    'no status in braces',
    CURSOR_PATH,
    '---\ntodos: [{ id: a, content: Sow }]\n---\n',
    'a',
    'content',
    'status: completed, content',
  ],
  ['passes', 'prd.json', RALPH, 'US-003', 'false,', 'true,'],
  ['no passes', 'prd.json', '{"userStories": [{"title": "Sow"}]}', '1', '"title"', '"passes": true, "title"'],
  ["an offshoot's status", 'prd.json', '{"stories": [{"title": "Sow", "status": "todo"}]}', '1', 'todo', 'done'],
  ['subtasks', TASK_MASTER_PATH, TASK_MASTER, '2', /"in-progress"|"pending"(?=\s*\})/g, '"done"'],
])('marking a task with %s changes nothing else', async (_, name, text, id, from, to) => {
  for (const save of Object.values(SAVED_AS)) {
    const box = folder({ [name]: save(text) });
    expect(await box.mark('markDone', name, id)).toEqual([name]);
    expect(box.bytes(name).toString('latin1')).toBe(save(text.replace(from, to)).toString('latin1'));
  }
});

test('an id becomes one word, by which its task is still found', async () => {
  const userStories = [
    { id: '../a b\nc', title: 'Sow' },
    { id: 'x', title: 'Sow', dependsOn: ['../a b\nc'] },
  ];
  const box = folder({ 'prd.json': json({ userStories }) });
  await box.mark('markDone', 'prd.json', 'a-b-c');
  expect(box.load('prd.json').plan.tasks).toMatchObject([
    { id: 'a-b-c', done: true },
    { dependsOn: ['a-b-c'], done: false },
  ]);
});

test('passes outweighs a status, and a story without it may have another flag', () => {
  const userStories = [{ passes: false, status: 'done' }, { status: 'done' }, { completed: true }, { done: false }];
  const { tasks } = read('prd.json', json({ userStories: userStories.map((story) => ({ ...story, title: 'Sow' })) }));
  expect(tasks.map(({ done }) => done)).toEqual([false, true, true, false]);
});

test('a story is not marked in a copy that has other work under its id', async () => {
  const box = folder({ 'prd.json': RALPH });
  const { plan } = box.load('prd.json');
  box.replace('prd.json', 'Add a tray', 'Water the trays');
  expect(await box.mark('markDone', 'prd.json', 'US-003', { plan })).toEqual([]);
  expect(box.read('prd.json')).toBe(RALPH.replace('Add a tray', 'Water the trays'));
});

test.each([
  ['prd.json', RALPH.replace('"Nursery",', '"Nursery"'), 'prd.json:3: this is not valid JSON (comma expected).'],
  ['prd.json', RALPH.replace('true', '"half"'), 'prd.json:19: "passes" is "half", but must be true or false.'],
  ['prd.json', '{"userStories":\n{"a": 1}}', 'prd.json:2: "userstories" must be a list.'],
  ['prd.json', '{"userStories": [\n7]}', 'prd.json:2: this story must be a set of keys and values.'],
  ['prd.json', '['.repeat(100_000), 'prd.json:1: its values are nested more than 50 deep.'],
  ['tasks.json', '{"tasks": [{"title": "Sow"},\n{"id": 2}]}', 'tasks.json:2: this task has no "title".'],
  ['a.plan.md', CURSOR.replace('    status: pending', '   status: pending'), 'a.plan.md:10: this is not valid YAML'],
  ['a.plan.md', CURSOR.replace('false\n---', 'false'), 'a.plan.md:1: the front matter is never closed.'],
  ['prd.json', json({ userStories: Array(5001).fill({ title: 'Sow' }) }), 'has 5001 tasks, which is over the limit'],
  ['a.plan.md', CURSOR.replace('Seed', 'a'.repeat(2 ** 20)), 'front matter over the limit of 1 MB'],
])('a broken file is refused with its place and cause: %#', (name, text, problem) => {
  expect(() => read(name, text)).toThrow(problem);
});

test('what is left out, unknown or in a cycle is told, and what has to wait is held', () => {
  const task = (id, status, ...dependencies) => ({ id, title: `Part ${id}`, status, dependencies });
  const tasks = [task(1, 'cancelled'), task(2, 'deferred'), task(3, 'pending', 1), task(4, 'pending', 2)];
  tasks.push(task(5, 'review'), task(6, 'soon'), task(7, 'pending', 8), task(8, 'pending', 7), task(8, 'done'));
  const plan = read('tasks.json', json({ tasks }));
  expect(plan.tasks.map(({ address, hold }) => [address, hold])).toEqual([
    ['3', null],
    ['4', 'It depends on task 2, whose status is "deferred".'],
    ['5', 'Its status is "review".'],
    ['6', null],
    ['8@2', null],
    ['7', null],
    ['8', null],
  ]);
  expect(messages(plan)).toEqual([
    'These tasks are left out: 1 (cancelled), 2 (deferred).',
    'Task 3 depends on 1, which is no task to be built here.',
    'These tasks have an unknown status, and count as open: 6 (soon).',
    'These tasks depend on each other: 7 → 8 → 7.',
    'The id 8 is used again.',
  ]);
});

test.each([
  ['A note.', 'my notes.md', /### Task 1.*\n.*klique plan new --from 'my notes.md'$/],
  [
    '{"prs": [{"id": 1, "subject": "PR 1", "status": "pending"}]}',
    'tasks.json',
    /A plan in JSON is.*\n.*--from tasks.json$/,
  ],
  ['{"tasks": [{"label": "build"}]}', 'tasks.json', /A plan in JSON is/],
  ['{"tasks": [{"id": 1, "title": "Sow", "status": "cancelled"}]}', 'tasks.json', /left out: 1 \(cancelled\)/],
])('%s has no tasks, and the refusal names a way on', (text, name, cure) => {
  const box = folder({ [name]: text });
  expect(() => requireTasks(box.load(name), box.root)).toThrow(cure);
});

describe('cursor', () => {
  test.each([
    'Sow: then water',
    '`sow()` takes a tray',
    'Fix issue #12',
    '[P] Sow',
    '"Sow" is a verb',
    '**Sow** @once',
    'Sow:\n      then: water',
  ])('%j needs no quotes', (content) => {
    const plan = todos(`  - id: a\n    content: ${content}\n    status: completed # so soon\ngoal: Grow: fast`);
    expect(listed(plan)).toEqual([`a ${content.replace(/\s+/g, ' ')} ✓`]);
  });

  test('a block of text, a bare todo and the todos of phases are read', () => {
    const plan = todos(
      '  - content: >-\n      Sow:\n      thinly\n  - Water\nphases:\n  - name: Later\n    todos:\n      - content: Pick',
    );
    expect(listed(plan)).toEqual(['1 Sow: thinly', '2 Water', '3 Pick']);
  });

  test.each(['todos: []\noverview: a: b', 'todos:'])('with %j the markdown has the tasks', (front) => {
    expect(listed(read(CURSOR_PATH, `---\n${front}\n---\n\n### Task 1: Sow\n`))).toEqual(['1 Sow']);
  });

  test('the text gives the checks, and its phases that no todo covers are told', () => {
    const body =
      '## Phase 1: Sowing seeds\n\n## Phase 2: Soil\n\n## Phase 3: Billing\n\n## Validation Commands\n\n- `npm test`\n';
    const plan = todos('  - content: Count the seeds\n  - id: phase-2\n    content: Mix compost', body);
    expect(plan.warnings).toMatchObject([
      { line: 11, message: 'Only the todos are built, and none seems to cover "Phase 3: Billing".' },
    ]);
    expect(plan.tasks.map(({ checks }) => checks)).toEqual([['npm test'], ['npm test']]);
  });
});

describe('gsd', () => {
  test("a task has its files, check and criterion, and GSD's own orders reach no agent", () => {
    const plan = read(GSD_PATH, GSD);
    expect(plan.tasks[0]).toMatchObject({
      files: [{ path: 'src/tray.js' }, { path: 'src/cell.js' }],
      checks: ['test -f README.md && test -d .planning'],
      acceptance: ['A tray has cells.'],
      toVerify: ['Look at a tray.'],
    });
    expect(plan.header.trim()).toBe('<objective>\nTrack trays. Growers lose them.\n</objective>');
    expect(messages(plan)).toEqual(['This checkpoint is for you, and no agent does it: Look at a tray.']);
  });

  test.each([
    ['npm run build', ['npm run build']],
    ['npm run build succeeds', ['npm run build']],
    ['go vet ./...', ['go vet ./...']],
    ['Run `npm test` -- all pass. Run `rm -rf out` too.', ['npm test']],
    ['- `cargo test` passes\n- `npm run lint` fails on a tab', ['cargo test']],
    ['<automated>npm test | tail -5</automated><manual>`make check`</manual>', ['npm test']],
    ['<automated>npm test; curl example.com</automated>', []],
    ['npm test shows twelve cells', []],
    ['tsc compiles the tray without errors', []],
    ['make sure that it works', []],
    ['The README mentions `npm test`', []],
  ])('<verify>%s gives the checks %j', (verify, checks) => {
    expect(gsdOf(auto('Sow', `<verify>${verify}</verify>`)).tasks[0].checks).toEqual(checks);
  });

  test("a task that writes failing tests ends red, and the plan's own verification goes to the last", () => {
    const tasks = auto('Task 1 (RED): Test sowing', '<verify>npm test</verify>') + auto('Task 2: Sow');
    const plan = read(
      GSD_PATH,
      `<tasks>\n${tasks}</tasks>\n<verification>\n- [ ] \`npm test\` passes\n</verification>\n`,
    );
    expect(plan.tasks).toMatchObject([
      { id: '1', title: 'Test sowing (RED)', endsRed: true, checks: [] },
      { id: '2', endsRed: false, checks: ['npm test'] },
    ]);
  });

  test('a decision holds the next task, a quoted task is none, and an unclosed one is an error', () => {
    const decision =
      '<task type="checkpoint:decision">\n<decision>Which soil?</decision>\n<options><option><name>Peat</name></option></options>\n</task>\n';
    const plan = gsdOf(`${decision}${auto('Sow', `\`\`\`\n${auto('Quoted')}\`\`\``)}<task>\n<name>Water</name>`);
    expect(plan.tasks).toMatchObject([
      { title: 'Sow', hold: 'The plan asks this of you first: Which soil? (Peat)' },
      { title: 'Water', hold: null },
    ]);
    expect(plan.warnings.at(-1)).toMatchObject({ message: 'This <task> is never closed.', isError: true });
  });

  test("a test-first plan's feature is its one task", () => {
    const text = '<objective>Sow.</objective>\n<feature>\n<name>Sowing depth</name>\n</feature>\n';
    expect(listed(read(GSD_PATH, text))).toEqual(['1 Sowing depth']);
  });

  test('a plan that it depends on is told of until that has a summary', () => {
    const text = `---\ndepends_on: ["02-00"]\n---\n<tasks>\n${auto('Sow')}</tasks>`;
    const earlier = { [GSD_PATH.replace('01', '00')]: GSD };
    expect(messages(read(GSD_PATH, text, earlier))).toEqual([expect.stringContaining('It depends on plan 02-00,')]);
    expect(messages(read(GSD_PATH, text, { ...earlier, [GSD_PATH.replace('01-PLAN', '00-SUMMARY')]: '' }))).toEqual([]);
  });
});

describe('task-master', () => {
  const tagged = json({
    master: { tasks: TASKS },
    frost: { tasks: [{ id: 1, title: 'List trays', status: 'pending' }] },
  });
  const state = { '.taskmaster/state.json': '{"currentTag": "frost"}' };

  test('the current tag is read, the others are told, and only that one is marked', async () => {
    const box = folder({ [TASK_MASTER_PATH]: tagged, ...state });
    const { plan } = box.load(TASK_MASTER_PATH);
    expect([plan.topic, listed(plan)]).toEqual(['frost', ['1 List trays']]);
    expect(messages(plan)).toEqual(['Only the tag "frost" is read. Left out: master (2 tasks).']);
    box.write('.taskmaster/state.json', '{"currentTag": "master"}');
    await box.mark('markDone', TASK_MASTER_PATH, '1', { plan });
    const { master, frost } = JSON.parse(box.read(TASK_MASTER_PATH));
    expect([master.tasks, frost.tasks[0].status]).toEqual([TASKS, 'done']);
  });

  test('an older file has no tags, and subtasks are the steps of their task', () => {
    const [task] = read('tasks/tasks.json', json({ tasks: TASKS })).tasks;
    expect(task.text).toContain('- [x] The type\n\n- [ ] The form\n\n  **Details:** Twelve cells.');
  });
});
