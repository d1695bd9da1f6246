import { mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { backlogPlan, localMarkdownPlan, localTaskPath, planPath } from '../../support/tracker-plans.ts';
import { folder, SAVED_AS } from './folder.ts';

const PLAN = planPath();
const planOf = (files) => folder(files).load(PLAN).plan;
const messages = ({ warnings }) => warnings.map(({ message }) => message);

test('the index gives the phases and the order, and each file its task', () => {
  const body = 'Use auth-1-1.\n\n## Task 7: Not a task\n\n```md\n# Not a title\n```';
  const files = localMarkdownPlan([
    [{ status: 'completed' }, { body, edgeCases: 'a `x|y` case' }],
    [{ status: 'authored' }],
  ]);
  const plan = planOf(files);
  expect(plan).toMatchObject({
    format: 'local-markdown',
    topic: 'auth',
    title: 'Plan: auth',
    goal: 'Build the parts.',
  });
  expect(plan).toMatchObject({ documents: ['../specification/auth.md'], warnings: [], waitsFor: [] });
  expect(plan.header).toContain(plan.documents[0]);
  expect(plan.groups[1]).toMatchObject({ kind: 'phase', id: '2', title: 'Stage 2' });
  expect(plan.groups[1].preamble).toBe('status: approved\n\n**Acceptance**:\n- [ ] Stage 2 works');
  expect(plan.tasks.map(({ address, group, done }) => [address, group, done])).toEqual([
    ['auth-1-1', 0, true],
    ['auth-1-2', 0, false],
    ['auth-2-1', 1, false],
  ]);
  const task = plan.tasks[1];
  expect(task).toMatchObject({
    title: 'Part auth-1-2',
    hold: null,
    checks: ['test -f task-auth-1-2.txt'],
    files: [{ action: 'create', path: 'task-auth-1-2.txt' }],
    acceptance: ['Part auth-1-2 exists'],
    refersTo: ['auth-1-1'],
  });
  expect(task.text).toContain(body);
  expect(task.text).toMatch(/^# Part auth-1-2\n.*\nEdge cases: a `x\|y` case$/s);
  expect(files[PLAN].split('\n')[task.line - 1]).toMatch(/^\| auth-1-2 /);
});

test.each([
  ['marked-up cells', (text) => text.replace(/auth-1-1 \|/, '[`AUTH-1-1`](auth/auth-1-1.md) |')],
  ['no outer bars', (text) => text.replace(/^\| ?| ?\|$/gm, '')],
  ['a gap in a table', (text) => text.replace('| auth-1-2', '\n\n| auth-1-2')],
  ['no Tasks heading', (text) => text.replaceAll('#### Tasks', '')],
  ['Tasks at the level of the phase', (text) => text.replaceAll('#### Tasks', '### Tasks')],
  ['upper case', (text) => text.toUpperCase()],
  ['non-breaking spaces', (text) => text.replaceAll(' ', '\u00a0')],
  ['an example in a fence', (text) => `${text}\n~~~\n### Phase 3: X\n| ID | Name |\n|-|-|\n| x-1 | X |\n~~~\n`],
  ['a table in its log', (text) => `${text}\n## Log\n| ID | Name | Status |\n|-|-|-|\n| x-1 | X | pending |\n`],
])('an index with %s has the same tasks', (_, change) => {
  const files = localMarkdownPlan([[{ tableStatus: '**Completed**' }, {}], [{}]]);
  const { tasks } = planOf({ ...files, [PLAN]: change(files[PLAN]) });
  expect(tasks.map(({ title, group, done, hold }) => [title, group, done, hold])).toEqual([
    ['Part auth-1-1', 0, true, null],
    ['Part auth-1-2', 0, false, null],
    ['Part auth-2-1', 1, false, null],
  ]);
});

test('what is doubtful gets a warning, and what cannot start a hold', () => {
  const tasks = [
    { file: false },
    { status: 'completed', tableStatus: 'pending' },
    { edgeCases: '[needs-info] which limit' },
    { status: 'cancelled' },
    { status: 'compleet' },
    { fields: { depends_on: ['auth-1-2', 'auth-1-7', 'pay-1-1'] } },
    {},
  ];
  const plan = planOf(localMarkdownPlan([tasks, []], { status: 'planning' }));
  expect(messages(plan)).toEqual([
    expect.stringContaining('status is "planning", not "concluded"'),
    `Task auth-1-1 has no file at ${localTaskPath('auth-1-1')}.`,
    expect.stringContaining(`auth-1-2 is "pending" here but "completed" in ${localTaskPath('auth-1-2')}`),
    'Task auth-1-4 is cancelled or skipped, so it is not run.',
    'Task auth-1-5 has the unknown status "compleet", which counts as open.',
    'Phase 2 lists no tasks.',
  ]);
  expect(plan.tasks.map(({ done, hold }) => done || hold)).toEqual([
    expect.stringContaining('has no file'),
    true,
    'The plan marks it [needs-info]: which limit.',
    true,
    null,
    expect.stringMatching(
      /auth-1-7, which is not done and does not come before it.*pay-1-1, which is not in this plan/,
    ),
    null,
  ]);
  expect(plan.tasks[5].dependsOn).toEqual(['auth-1-2']);
});

test.each([
  [PLAN, '| auth-1-2', '| AUTH-1-1', /auth.md:\d+: AUTH-1-1 is also the id on line \d+/],
  [PLAN, '| auth-1-2', '|', /auth.md:\d+: this task has no id/],
  [PLAN, '| ID |', '| Key |', /auth.md:\d+: this table of tasks has no ID column/],
  [localTaskPath('auth-1-2'), 'phase: 1', 'phase: a: b', /auth-1-2.md:3: this is not valid YAML/],
])('in %s, %j as %j is refused', (name, from, to, message) => {
  const box = folder(localMarkdownPlan());
  box.replace(name, from, to);
  expect(() => box.load(PLAN)).toThrow(message);
});

test("the index's validation commands are checks of every task", () => {
  const files = localMarkdownPlan([[{ check: null }, { check: null }]]);
  const { tasks } = planOf({ ...files, [PLAN]: `${files[PLAN]}\n## Validation Commands\n\n- \`npm test\`\n` });
  expect(tasks.map(({ checks }) => checks)).toEqual([['npm test'], ['npm test']]);
});

test('a task whose file is empty is held', () => {
  const path = localTaskPath('auth-1-1');
  expect(planOf({ ...localMarkdownPlan(), [path]: '' }).tasks[0].hold).toBe(`${path} does not say what to build.`);
});

test("the plan waits for other topics' unfinished tasks, even when they wait for it", () => {
  const external = [
    'pay: Invoices → pay-1-1 (resolved)',
    '**pay**: Refunds -> `pay-1-2` (resolved)',
    'shop: Cart → TASK-1, task-2',
    'pay: Tax → pay-9-9',
    'mail: Sending → mail-1-1',
    'search: Index (unresolved)',
    'cache: In place (resolved)',
    '~~logs: Shipping~~ → satisfied externally',
  ];
  const external_dependencies = [
    { topic: 'pay', description: 'Fees', state: 'resolved', task_id: 'pay-1-2' },
    { topic: 'cdn', state: 'satisfied_externally' },
  ];
  const plan = planOf({
    ...localMarkdownPlan([[{}]], { external, fields: { external_dependencies } }),
    ...localMarkdownPlan([[{ status: 'completed' }, {}]], { topic: 'pay', external: ['auth: Users → auth-1-1'] }),
    ...backlogPlan([[{ status: 'Done' }, {}]], { topic: 'shop' }),
  });
  expect(plan.waitsFor).toEqual([
    `pay (Refunds): task pay-1-2 of ${planPath('pay')} is not done.`,
    `shop (Cart): task task-2 of ${planPath('shop')} is not done.`,
    `pay (Tax): klique finds no task pay-9-9 in ${planPath('pay')}.`,
    `mail (Sending): there is no plan at ${planPath('mail')}, so mail-1-1 cannot be done.`,
    'search (Index (unresolved)) is not linked to a task yet.',
    `pay (Fees): task pay-1-2 of ${planPath('pay')} is not done.`,
  ]);
});

// A plan in Latin-1 is refused when it is read.
test.each(Object.entries(SAVED_AS).filter(([name]) => name !== 'Latin-1'))(
  'in files saved with %s, done changes a status, a cell and last the boxes',
  async (_, saved) => {
    const files = localMarkdownPlan([[{ title: 'Café' }, { tableStatus: '`authored`   ' }], [{}]]);
    files[PLAN] = files[PLAN].replace('#### Tasks', '**Open questions**:\n- [ ] Not a criterion\n\n#### Tasks');
    const box = folder(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, saved(text)])));
    // As read from the checkout, which never learns of the branch's progress.
    const { plan } = box.load(PLAN);
    const first = localTaskPath('auth-1-1');
    expect(await box.mark('markStarted', PLAN, 'auth-1-1', { plan })).toEqual([first, PLAN]);
    expect(box.bytes(PLAN)).toEqual(saved(files[PLAN]));

    expect(await box.mark('markDone', PLAN, 'auth-1-1', { plan })).toEqual([first, PLAN]);
    const afterFirst = files[PLAN].replace('| pending |', '| completed |');
    expect(box.bytes(first)).toEqual(saved(files[first].replace('pending', 'completed')));
    expect(box.bytes(PLAN)).toEqual(saved(afterFirst));

    for (const _ of ['once', 'again']) {
      await box.mark('markDone', PLAN, 'auth-1-2', { plan });
      const expected = afterFirst.replace('`authored` ', '`completed`').replace('[ ] Stage 1', '[x] Stage 1');
      expect(box.bytes(PLAN)).toEqual(saved(expected));
    }
    expect(box.load(PLAN).plan.tasks.map(({ done }) => done)).toEqual([true, true, false]);
  },
);

test.each([
  ['a task that only the checkout has closed', [{}, { status: 'completed' }], [{}, {}], '[x]'],
  ['an open task that only the checkout has', [{}, {}], [{}], '[ ]'],
  ['an open task that only the branch has', [{}], [{}, {}], '[ ]'],
])("the phase's boxes take account of %s", async (_, inCheckout, onBranch, mark) => {
  const worktree = folder(localMarkdownPlan([onBranch]));
  await worktree.mark('markDone', PLAN, 'auth-1-1', { plan: planOf(localMarkdownPlan([inCheckout])) });
  expect(worktree.read(PLAN)).toContain(`${mark} Stage 1 works`);
});

test('only the files that the worktree has are marked, and none outside it', async () => {
  const files = localMarkdownPlan();
  const plan = planOf(files);
  expect(await folder().mark('markDone', PLAN, 'auth-1-1', { plan })).toEqual([]);

  const box = folder(files);
  rmSync(box.path(localTaskPath('auth-1-2')));
  expect(await box.mark('markDone', PLAN, 'auth-1-2', { plan })).toEqual([PLAN]);
  mkdirSync(box.path('../outside'));
  renameSync(box.path(localTaskPath('auth-1-1')), box.path('../outside/task.md'));
  symlinkSync(box.path('../outside/task.md'), box.path(localTaskPath('auth-1-1')));
  await expect(box.mark('markDone', PLAN, 'auth-1-1', { plan })).rejects.toThrow('leads out of');
  expect(box.read('../outside/task.md')).toBe(files[localTaskPath('auth-1-1')]);
  expect(() => box.load(PLAN)).toThrow('leads out of');
});
