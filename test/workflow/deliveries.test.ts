import { describe, expect, test } from 'vitest';
import { deliveryViews } from '../../src/client/views/views.ts';
import { deliveriesInScope } from '../../src/workflow/delivery/due.ts';
import { tasksInScope } from '../../src/workflow/queries.ts';
import { Driver, UNATTENDED } from './driver.ts';
import { SEED } from './facts.ts';

const A = { title: 'A', section: '1', checks: ['check-a'] };
const LATE = { title: 'Late', section: '1' };
const B = { title: 'B', section: '2' };
const C = { title: 'C', section: '3' };
const PUSHING = { ...UNATTENDED, push_remote: 'origin' };

/** Its one section is built, and being pushed. */
const pushing = () => new Driver([A], PUSHING).open().build().commit();
const finished = () => pushing().publish().result({ kind: 'recorded' });

describe('a job that had to wait', () => {
  test('for a resume gives way to a task that was added meanwhile', () => {
    const run = pushing().send({ type: 'paused', why: 'environment_lost' });
    expect(run.resume(null, [A, LATE]).doing).toEqual(['begin']);
  });

  test('for a yes to its command is dropped when the section has been completed meanwhile', () => {
    const run = pushing().edit(null, { pr_command: 'open-pr' });
    expect(run.question.text).toContain('open-pr');
    expect(run.mark('1', 'completed').doing).toEqual([]);
    expect(run.run.mode).toBe('finished');
  });

  test('leaves no question behind when it is no longer due', () => {
    const run = pushing().request({ only: '1' }).edit(null, { pr_command: 'open-pr' });
    expect(run.run).toMatchObject({ mode: 'finished', question: null });
  });

  test('is not started by an errand', () => {
    const run = pushing().send({ type: 'paused', why: 'environment_lost' });
    expect(run.send({ type: 'fix_requested', delivery: '1', text: 'Slow.', from: 'forge' }).doing).toEqual([]);
    expect(run.answer('no').run.mode).toBe('paused');
  });
});

describe('what a yes lets run', () => {
  test.each([
    [{}, { pr_remote: 'upstream' }, 'git push origin, for a pull request on upstream'],
    [{ pr_remote: 'upstream' }, { pr_remote: null }, 'git push origin'],
    [{}, { forge_url: { url: 'https://forge.test', from_repo: true } }, 'at https://forge.test'],
  ])('nothing is pushed unasked once %j has become %j', (before, after, shown) => {
    const run = new Driver([A], { ...PUSHING, ...before }).open().build().commit().edit(null, after);
    expect([run.doing, run.question.text]).toEqual([[], expect.stringContaining(shown)]);
    expect(run.answer('yes').doing).toEqual(['publish']);
  });

  test('the finish question of a paused run shows a pr_command that is set under it', () => {
    const run = new Driver([{ title: 'A' }], PUSHING).build().commit().pause();
    expect(run.edit(null, { pr_command: 'open-pr' }).question.text).toContain('open-pr');
  });

  test('the start question shows the checks of a fix that is outside what was asked for', () => {
    const run = finished().send({ type: 'sync_requested' }).fix('1').edit([A, B]);
    expect(run.request({ only: '1' }).question.text).toContain('check-a');
  });

  test('a new command is asked about for a task that has left the scope of --pr while under way', () => {
    const run = new Driver([A, B], UNATTENDED).move('skip', '1').request({ pr: '2' });
    run.move('reset', '1').move('skip', '2').open().begin().report('complete').mark('2', 'pending');
    expect(run.edit(null, { verify: ['unseen'] }).question.text).toContain('unseen');
  });

  test('nothing starts before the start question because the section before only has to be kept', () => {
    const tasks = [A, B, { title: 'B2', section: '2' }];
    const run = new Driver(tasks, { ...UNATTENDED, final_review: true, after_pr: 'continue' }).request({ only: '1' });
    run.open().build().commit('a').resume('2').open().build().commit('b').resume('3').build().commit('c');
    expect(run.resume().question.kind).toBe('start');
    expect(run.doing).toEqual([]);
  });
});

describe('--pr with a list', () => {
  test('takes those sections, each after what it builds on, and no other', () => {
    const run = new Driver([A, B, C], { ...UNATTENDED, after_pr: 'continue' }).request({ pr: 'PR 2, 1' });
    expect(tasksInScope(run.run).map(({ title }) => title)).toEqual(['A', 'B']);
    expect(deliveriesInScope(run.run).map(({ id }) => id)).toEqual(['1', '2']);
  });

  test.each([
    ['1,3', 'PR 3 is blocked by PR 2'],
    ['1,9', 'has no PR 9'],
  ])('%s is refused', (pr, problem) => {
    expect(() => new Driver([A, B, C], UNATTENDED).request({ pr })).toThrow(problem);
  });
});

describe('a site that has only some sections', () => {
  const site = { name: 'farm-1', remarks: [], has_variables: false, sections: '1' };
  const started = () => new Driver([A, B], { ...UNATTENDED, after_pr: 'continue' }).request({ site, pr: '1' });

  test('takes no other when it is asked for the whole plan, or has finished', () => {
    expect(started().request({ whole: true }).run.only_pr).toBe('1');
    const run = started().move('skip', '1');
    expect(run.run.mode).toBe('finished');
    expect(tasksInScope(run.move('reset', '1').request({}).run).map(({ title }) => title)).toEqual(['A']);
  });

  test.each([{ pr: '2' }, { only: '2' }])('refuses %j', (scope) => {
    expect(() => started().request(scope)).toThrow('This run has only PR 1.');
  });
});

describe('errands', () => {
  test('a fix that is asked for during the push of another is built too', () => {
    const run = finished().fix('1').build().commit('f1').fix('1').publish();
    expect(run.task('F2').work?.step.kind).toBe('begin');
    expect(run.build().commit('f2').publish().run).toMatchObject({ mode: 'finished', errand: { status: 'done' } });
  });

  test('stopping one leaves a finished run finished', () => {
    const run = finished().send({ type: 'sync_requested' }).result({ kind: 'failed', problem: 'Offline.', cure: '' });
    expect(run.answer('stop').run).toMatchObject({ mode: 'finished', errand: { status: 'dropped' } });
  });

  test('after a fix on a finished run is stopped, a new task still needs the start question', () => {
    expect(finished().fix('1').stop().resume(null, [A, B]).question.kind).toBe('start');
  });
});

describe('tasks.json', () => {
  test.each([
    ['removed', (run: Driver) => run.edit([A]).result({ kind: 'discarded' })],
    ['skipped', (run: Driver) => run.move('skip', '2').result({ kind: 'discarded' })],
  ])('gets completed when a task that was added during the push is %s', (_, takeOut) => {
    expect(takeOut(pushing().edit([A, LATE]).publish()).doing).toEqual(['record']);
  });

  test('while there is none, a section is blocked by the one that now comes before it', () => {
    const run = new Driver([A, C]).edit([A, B, C]).move('skip', '1');
    expect(() => run.request({ pr: '3' })).toThrow('PR 3 is blocked by PR 2');
  });

  test("a final review's findings are not built for a section that is completed meanwhile", () => {
    const run = new Driver([A, LATE, B], { ...PUSHING, final_review: true, fix_gate_mode: 'auto' });
    run.open().build().commit('a').build().commit('b').begin().check();
    run.mark('1', 'completed').answer('yes').report('needs-changes').result({ kind: 'discarded' });
    expect(run.question.kind).toBe('branch');
    expect(run.mark('1', 'pending').task('F1').work?.step.kind).toBe('begin');
  });
});

test('a task that is moved to another section while under way starts there after a reset', () => {
  const run = new Driver([A, B])
    .open()
    .begin()
    .edit([LATE, { ...A, section: '2' }, B]);
  expect(run.task('2').delivery).toBe('1');
  expect(run.move('reset', '2').result({ kind: 'discarded' }).task('2').delivery).toBe('2');
});

test('a hold that is read just before a task has begun still holds it', () => {
  const run = new Driver([{ title: 'A' }]).answer('yes');
  const op = run.task('1').work?.step.op as number;
  run.edit([{ title: 'A', hold: 'Which database?' }]);
  expect(run.send({ type: 'result', op, result: { kind: 'begun', base: 'base' } }).doing).toEqual([]);
  expect(run.edit([{ title: 'A' }]).doing).toEqual(['begin']);
});

test('an open finish question keeps its id when a fresh check becomes due, and the check follows its answer', () => {
  const driver = new Driver([{ title: 'One' }], { ...UNATTENDED, verify: ['npm test'], clean_check: false });
  const { id } = driver.build().commit().question;
  const isChecked = () => driver.history.some((line) => line.startsWith('In a fresh worktree'));

  driver.edit(null, { clean_check: true });
  expect([driver.question.kind, driver.question.id, isChecked()]).toEqual(['finish', id, false]);

  driver.answer('merge');
  expect([isChecked(), driver.doing]).toEqual([true, ['merge']]);
});

test.each([
  [false, 'running its slow checks'],
  [true, expect.stringContaining('fresh')],
])('with clean_check %s, the checks of a finished branch are shown for what they are', (isFresh, activity) => {
  const driver = new Driver([{ title: 'One' }], { ...UNATTENDED, verify_delivery: ['slow'], clean_check: isFresh });
  driver.passFreshCheck = () => driver;
  expect(deliveryViews(driver.build().commit().run)[0].activity).toEqual(activity);
});

test('the question of a section beside the one at work goes once the run takes them in turn', () => {
  const run = new Driver([A, B], PUSHING, { parallel: 2 }).mark('1', 'pending').mark('2', 'pending');
  run.answer('yes').answer('yes');
  run.result({
    kind: 'opened',
    base: SEED.base,
    stacked_on: [],
    tip: null,
    found: [],
    merged: [],
    pushed: null,
    pr: null,
  });
  run.begin();
  expect(run.question).toMatchObject({ kind: 'branch', of: { id: '2' } });
  run.request({ flags: { parallel: 1, yes: true } });
  expect([run.question, run.doing]).toEqual([undefined, ['agent']]);
});
