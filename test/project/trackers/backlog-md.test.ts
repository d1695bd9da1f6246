import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { backlogPlan, backlogTaskPath, planPath } from '../../support/tracker-plans.ts';
import { folder } from './folder.ts';

// Writing is tested against the real program, in test/real.

const PLAN = planPath();
const planOf = (files) => folder(files).load(PLAN).plan;
const order = (...args) => planOf(backlogPlan(...args)).tasks.map(({ id }) => id.replace('task-', ''));

test('a task is read from its file, with no need of the program', () => {
  const plan = planOf(backlogPlan([[{ status: 'done' }, { title: 'Sign: in', dependencies: ['TASK-001'] }]]));
  expect(plan).toMatchObject({ format: 'backlog-md', topic: 'auth', warnings: [] });
  expect(plan.tasks).toMatchObject([
    { id: 'task-1', done: true },
    {
      id: 'task-2',
      title: 'Sign: in',
      done: false,
      hold: null,
      dependsOn: ['task-1'],
      checks: ['test -f task-task-2.txt'],
      acceptance: ['Part task-2 exists', 'Nothing else changes'],
    },
  ]);
});

test('the order is by phase, dependencies, priority and id, whatever is done', () => {
  const phases = (status) => [
    [
      { id: 'task-10' },
      { priority: 'low', status },
      { priority: 'high', dependencies: ['2'] },
      { priority: 'Medium' },
      {},
    ],
    [{ priority: 'high' }],
  ];
  expect(order(phases('To Do'))).toEqual(['4', '2', '3', '5', '10', '6']);
  expect(order(phases('Done'))).toEqual(order(phases('To Do')));
  expect(
    order([
      [{ dependencies: ['task-3'] }, {}],
      [{}, {}],
    ]),
  ).toEqual(['2', '3', '1', '4']);
  expect(order([[{ labels: ['phase-2'] }, {}], [{}]])).toEqual(['2', '1', '3']);
  expect(order([[{ priority: 'P2' }, { priority: 'p0' }]], { config: 'priorities: [P0, P2]' })).toEqual(['2', '1']);
});

test('subtasks come before their parent and after what it waits for, unless they say otherwise', () => {
  const sub = (id, more) => ({ id, listed: false, priority: 'high', ...more });
  const subtasks = [
    sub('task-1.1'),
    sub('task-1.2', { dependencies: ['task-1'] }),
    sub('task-1.3', { shelf: 'archive/tasks' }),
  ];
  expect(order([[{ dependencies: ['task-2'] }, {}, ...subtasks, sub('task-9')]])).toEqual(['2', '1.1', '1', '1.2']);
});

test("the project's own folder, prefix and statuses are used", () => {
  const tasks = ['Shipped', 'Review', 'Done'].map((status, at) => ({ id: `WEB-00${at + 1}`, status }));
  const files = backlogPlan([tasks], { folder: 'pm/board' });
  files['backlog.config.yml'] = 'statuses: [Open, Review, Shipped]\ntask_prefix: web\nbacklog_directory: "pm/board/"\n';
  const plan = planOf(files);
  expect(plan.tasks.map(({ done, hold }) => hold ?? done)).toEqual([true, false, false]);
  expect(plan.warnings).toMatchObject([{ message: expect.stringContaining('not one of Open, Review, Shipped') }]);

  const config = `statuses: [To Do, Done, "Won't do", Blocked]`;
  const after = planOf(backlogPlan([[{ status: "Won't do" }, { status: 'Blocked' }]], { config, folder: '.backlog' }));
  expect(after.tasks.map(({ done, hold }) => hold ?? done)).toEqual([true, false]);
});

test('closed tasks are not run, and a task that cannot start says why', () => {
  const tasks = [
    { shelf: 'completed' },
    { shelf: 'archive/tasks' },
    { file: false },
    { labels: ['needs-info'] },
    { dependencies: ['task-8', 'task-9', 'task-77'] },
    { fields: { external_deps: ['pay#task-8'] } },
    { tableStatus: 'completed' },
    { listed: false },
    { listed: false, shelf: 'completed' },
  ];
  const plan = planOf({ ...backlogPlan([], { topic: 'pay' }), ...backlogPlan([tasks]) });
  expect(plan.tasks.map(({ done, hold }) => done || hold)).toEqual([
    true,
    true,
    'Task task-3 has no file in backlog/tasks.',
    'It is marked needs-info.',
    expect.stringMatching(/^It depends on task-8, .* is not done. It depends on task-77, .* has no file.$/),
    `It depends on pay#task-8: task task-8 of ${planPath('pay')} is not done.`,
    null,
  ]);
  expect(plan.warnings.map(({ message }) => message)).toEqual([
    'Task task-2 is archived, so it is not run.',
    'Task task-3 has no file in backlog/tasks.',
    expect.stringContaining('task-7 is "completed" here but "To Do" in backlog/tasks/task-7'),
  ]);
});

test('a cycle and a doubled id are refused', () => {
  expect(() => order([[{ dependencies: ['task-2'] }, { dependencies: ['task-1'] }]])).toThrow(
    'task-1 → task-2 → task-1',
  );
  expect(() => planOf({ ...backlogPlan(), 'backlog/tasks/TASK-01 - Twin.md': '' })).toThrow('have the same id');
});

test('a worktree without the task needs no program', async () => {
  expect(await folder().mark('markDone', PLAN, 'task-1', { plan: planOf(backlogPlan()) })).toEqual([]);
});

test.each([
  ['is missing', null, /not on PATH.\nInstall it with: npm install -g backlog.md/],
  ['fails', 'echo "no such option" >&2; exit 3', /backlog task edit task-1 .* exit status 3.\nno such option/],
  ['does nothing', 'exit 0', 'did not set task-1 to "In Progress"'],
  ['hangs', 'while :; do :; done', 'did not end within'],
])('a program that %s is an error, and the file stays as it was', async (how, script, message) => {
  const files = backlogPlan();
  const box = folder(files);
  if (script) {
    box.write('../bin/backlog', `#!/bin/sh\n${script}\n`);
    chmodSync(box.path('../bin/backlog'), 0o755);
  }
  const options = { env: { PATH: box.path('../bin') }, timeoutMs: how === 'hangs' ? 50 : undefined };
  await expect(box.mark('markStarted', PLAN, 'task-1', options)).rejects.toThrow(message);
  expect(box.read(backlogTaskPath('task-1'))).toBe(files[backlogTaskPath('task-1')]);
});
