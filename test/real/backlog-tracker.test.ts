import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { folder } from '../project/trackers/folder.ts';
import { backlogPlan, backlogTaskPath, planPath, writeFiles } from '../support/tracker-plans.ts';
import { backlogTools } from './support/backlog.ts';

const PLAN = planPath();

function project(files = {}) {
  const box = folder(files);
  const tools = backlogTools(box.root);
  tools.git('init', '-q', '-b', 'main');
  const mark = (method, id) => box.mark(method, PLAN, id, { env: tools.env });
  return { ...box, ...tools, mark };
}

/** Only the index: the tasks are backlog's own. */
const indexOf = (...phases) => backlogPlan(phases.map((ids) => ids.map((id) => ({ id }))))[PLAN];

test('klique takes tasks in the order in which backlog lists them as ready, and backlog sees them done', async () => {
  const box = project({ [PLAN]: indexOf(['task-1', 'task-2', 'task-3', 'task-4', 'task-5'], ['task-6']) });
  box.backlog('init', 'Sample', '--defaults', '--integration-mode', 'none');
  const creations = [
    ['No priority', '-l', 'phase-1'],
    ['Low: "quoted"', '-l', 'phase-1', '--priority', 'low', '--ac', 'One', '--ac', 'Two, too'],
    ['High but waiting', '-l', 'phase-1', '--priority', 'high', '--dep', '2'],
    ['Medium', '-l', 'phase-1', '--priority', 'medium', '-d', 'Run: `test -f four.txt`\nExpected: PASS'],
    ['Also medium', '-l', 'phase-1', '--priority', 'medium'],
    ['Next phase', '-l', 'phase-2', '--priority', 'high'],
  ];
  for (const args of creations) box.backlog('task', 'create', ...args);
  const { tasks } = box.load(PLAN).plan;
  expect(tasks.map(({ id }) => id.at(-1)).join('')).toBe('452316');
  expect(tasks[0].checks).toEqual(['test -f four.txt']);
  expect(tasks[2].acceptance).toEqual(['One', 'Two, too']);

  for (const [at, { id, title, group }] of tasks.entries()) {
    const ready = box.json('task', 'list', '--ready', '--sort', 'priority', '-l', `phase-${group + 1}`).tasks;
    expect(ready[0]).toMatchObject({ id: id.toUpperCase(), title });
    await box.mark('markDone', id);
    expect(box.load(PLAN).plan.tasks).toMatchObject(tasks.map(({ id }, other) => ({ id, done: other <= at })));
  }
  expect(box.json('task', 'view', '2').task).toMatchObject({ status: 'Done', acceptanceCriteriaCompleted: 2 });
});

test('a project with its own folder, prefix and padding is followed through subtasks, completing and archiving', async () => {
  const box = project({ [PLAN]: indexOf(['web-1', 'WEB-002', '3']) });
  const layout = ['--backlog-dir', 'pm/board', '--task-prefix', 'web', '--zero-padded-ids', '3'];
  box.backlog('init', 'Sample', '--defaults', '--integration-mode', 'none', ...layout);
  for (const title of ['One', 'Two', 'Three']) box.backlog('task', 'create', title);
  box.backlog('task', 'create', 'Part of three', '-p', '3');
  const [path] = await box.mark('markDone', 'web-1');
  expect(path).toBe('pm/board/tasks/web-001 - One.md');
  box.backlog('task', 'complete', '1');
  box.backlog('task', 'archive', '2');
  const { tasks } = box.load(PLAN).plan;
  expect(tasks.map(({ title, done }) => [title, done])).toEqual([
    ['One', true],
    ['Two', true],
    ['Part of three', false],
    ['Three', false],
  ]);
  await box.mark('markStarted', tasks[2].id);
  expect(box.json('task', 'list', '-s', 'In Progress').tasks).toMatchObject([{ title: 'Part of three' }]);
});

test('marking changes one file: no commit, no command of the project, no key lost, and nothing the second time', async () => {
  const box = project();
  const ran = box.path('../ran');
  const done = "It's $(done)";
  const config = `statuses: ["Open", "Doing", "${done}"]\nauto_commit: true\non_status_change: "touch ${ran}"`;
  const fields = { onStatusChange: `touch ${ran}`, external_deps: ['pay#task-5'] };
  writeFiles(box, backlogPlan([[{ status: 'Open', fields }, { status: 'Open' }]], { config }));
  box.git('add', '-A');
  box.git('commit', '-qm', 'Plan');
  const path = backlogTaskPath('task-1');

  expect(await box.mark('markStarted', 'task-1')).toEqual([path]);
  expect(box.read(path)).toMatch(/^status: Doing$.*\[ \] #1/ms);
  expect(await box.mark('markDone', 'task-1')).toEqual([path]);
  const text = box.read(path);
  expect(text).toContain(`onStatusChange: touch ${ran}\nexternal_deps:\n  - pay#task-5\n`);
  await box.mark('markStarted', 'task-1');
  await box.mark('markDone', 'task-1');
  expect(box.read(path)).toBe(text);
  expect(box.git('status', '--porcelain')).toBe(`M "${path}"`);
  expect([box.git('rev-list', '--count', 'HEAD'), existsSync(ran)]).toEqual(['1', false]);

  expect(box.json('task', 'view', '1').task).toMatchObject({ status: done, acceptanceCriteriaCompleted: 2 });
  // Left to itself, backlog does both.
  box.backlog('task', 'edit', '2', '-s', 'Doing');
  expect([box.git('rev-list', '--count', 'HEAD'), existsSync(ran)]).toEqual(['2', true]);
});

test("a planner's own file, with no id, numbered criteria and CRLF, is marked where it lies", async () => {
  const path = 'backlog/task-1 - [P1] Sign in.md';
  const text = `\ufeff---\nstatus: To Do\nlabels: [phase-1]\n---\n
# Sign in\n\n## Goal\n\nA form.\n\n## Acceptance Criteria\n\n1. [ ] One\n2. [ ] Two\n\n## Context\n\nKeep me.\n`;
  const box = project({ [PLAN]: indexOf(['task-1']), [path]: text.replaceAll('\n', '\r\n') });
  expect(await box.mark('markDone', 'task-1')).toEqual([path]);
  expect(box.load(PLAN).plan.tasks).toMatchObject([{ title: 'Sign in', done: true, acceptance: ['One', 'Two'] }]);
  for (const part of ['\ufeff---', 'A form.', 'Keep me.', '[x] #1 One\r\n- [x] #2 Two']) {
    expect(box.read(path)).toContain(part);
  }
  expect(box.read(path)).not.toMatch(/[^\r]\n/);
});
