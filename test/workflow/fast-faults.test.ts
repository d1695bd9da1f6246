import { describe, expect, test } from 'vitest';
import { checksOf } from '../../src/workflow/task/checks.ts';
import { Driver, UNATTENDED } from './driver.ts';
import { checkResult } from './facts.ts';

const FAST = { ...UNATTENDED, fast: true, verify: ['make test'] };
const part = (id, needs = [], more = {}) => ({
  id,
  title: `Part ${id}`,
  needs: needs.map((address) => ({ address, kind: 'stated', via: null })),
  ...more,
});
const keysOn = ({ on }) => on.map(({ key }) => key);

class Fast extends Driver {
  step(address) {
    return this.task(address).work.step;
  }

  /** Brings every task that can start to its implementer. */
  started() {
    if (this.question?.kind === 'start') this.answer('yes');
    const task = this.run.tasks.find(({ work }) => work?.step.kind === 'begin' && !work.place);
    return task ? this.on(task.address).begin().started() : this;
  }

  built(address, passed = true, tree = `tree ${address}`) {
    return this.on(address).report('complete').checked(address, passed, tree);
  }

  checked(address, passed = true, tree = `tree ${address}`) {
    const checks = checksOf(this.run, this.task(address)).map((check) => checkResult(check, passed));
    const snapshot = { tree, files: ['a.ts'], file_count: 1 };
    return this.on(address).result({ kind: 'checked', signs: [], snapshot, obstacles: [], checks });
  }

  needing(address, ...needs) {
    const report = { status: 'blocked', summary: '', issues: [], notes: [], unverified: [], needs };
    this.on(address).see({ kind: 'reported', report });
    return this.task(address).work.halt ? this.result({ kind: 'halted' }) : this;
  }

  replayed(address, base) {
    const tree = `tree ${address}`;
    const result = { base, from: tree, tree, outcome: 'clean', conflicts: [], reviews: null };
    return this.on(address).result({ kind: 'replayed', ...result });
  }
}

describe('a task that is put before one that has begun', () => {
  const added = () =>
    new Fast([part('2')], FAST)
      .started()
      .edit([part('1'), part('2')])
      .started();

  test('is waited for when a check fails', () => {
    const run = added().built('2', false);
    expect([run.step('2').awaited, run.task('2').work.fix_rounds]).toEqual([{ keys: ['t2'], why: 'checks' }, 0]);
  });

  test('can be asked for once it is committed', () => {
    const run = added().built('1').commit().needing('2', '1');
    expect([run.question, run.step('2').kind]).toEqual([undefined, 'replay']);
  });

  test('is lacking from a replay under --task, since the whole run may be resumed before that ends', () => {
    const run = new Fast([part('2')], FAST).started().resume('2');
    run.edit([part('1'), part('2')]).built('2');
    run.result({ kind: 'rebased', base: 'moved', placements: [] });
    expect(run.step('2')).toMatchObject({ kind: 'replay', on: [], lacks: ['t2'] });
  });

  test('joins a wait for all earlier work', () => {
    const run = new Fast([part('1'), part('3')], FAST).started().built('3', false);
    run.edit([part('1'), part('2'), part('3')]).started();
    expect(run.built('1').step('3').kind).toBe('wait');
    expect(keysOn(run.built('2').step('3'))).toEqual(['t1', 't3']);
  });
});

describe('--task', () => {
  const two = () => new Fast([part('1'), part('2')], FAST).started();

  test('refuses a task that waits for one that would not be built', () => {
    const run = two().needing('2', '1').pause().move('reset', '1').on('1').result({ kind: 'discarded' });
    expect(() => run.resume('2')).toThrow('Task 2 is blocked by Task 1: Part 1, which is not done.');
  });

  test('still replays a task on the committed work that it lacks', () => {
    const run = two().built('1').commit().resume('2').built('2', false);
    expect([run.step('2').kind, run.task('2').work.fix_rounds]).toEqual(['replay', 0]);
  });
});

test('a task that others wait for takes no place beyond the limit', () => {
  const tasks = [part('1', [], { section: '1' }), part('2', [], { section: '1' }), part('3', [], { section: '2' })];
  const run = new Fast(tasks, { ...FAST, parallel: 3 }, { yes: true }).mark('2', 'pending');
  const found = { base: run.run.base, stacked_on: [], tip: null, found: [], merged: [], pushed: null, pr: null };
  run.mark('1', 'pending');
  while (run.run.job) run.send({ type: 'result', op: run.run.job.op, result: { kind: 'opened', ...found } });
  run.started().built('2').edit(null, { parallel: 1 }).move('reset', '1').on('1').result({ kind: 'discarded' });
  expect([run.step('3').role, run.doing]).toEqual(['implementer', ['agent']]);
  expect(run.built('3').step('1').kind).toBe('begin');
});

test('a visit that the person turns into a round of work is not built on', () => {
  const run = new Fast([part('1'), part('2')], { ...FAST, task_gate_mode: 'gated' }).started().built('1');
  run.send({ type: 'visited', address: '1' }).move('retry', '1', 'Do it the other way.');
  expect(run.needing('2', '1').step('2').kind).toBe('wait');
});

test('a task whose commit may be on the branch takes that off before it waits', () => {
  const run = new Fast([part('2')], { ...FAST, fast: false, parallel: 2 }).started().built('2');
  run
    .move('back', '2', 'Once more.')
    .edit([part('1', [], { batch: '*' }), part('2')])
    .started();
  run.needing('2', '1').replayed('2', 'base');
  expect(run.step('2').kind).toBe('wait');
  expect(run.built('1').step('1').kind).toBe('commit');
});

describe('after a comment at a deferred gate', () => {
  const comment = (run, address, text) =>
    run.send({ type: 'answered', id: run.task(address).approval.id, choice: 'comment', text });
  const rewound = () => {
    const run = new Fast([part('1'), part('2')], { ...FAST, task_gate_mode: 'deferred' }).started();
    run.built('1').commit('c1').built('2').replayed('2', 'c1').checked('2').commit('c2');
    comment(run, '1', 'Rename it.').result({ kind: 'rewound', tip: 'base', keys: ['t1', 't2'] });
    return run.on('1').begin().replayed('1', 'base');
  };

  test('a commit that came off is replayed only on all that it was made on', () => {
    const run = rewound();
    expect(run.task('2').work).toBe(null);
    expect(keysOn(run.built('1').task('2').work)).toEqual(['t1']);
  });

  test('another comment reaches an implementer whose wait is over', () => {
    const run = rewound().built('1').on('2').begin('on 1').replayed('2', 'on 1');
    comment(run, '2', 'Shorten it.').move('back', '2').needing('2', '1').on('1').commit('c3').replayed('2', 'c3');
    expect([run.step('2').role, run.task('2').work.amendments]).toEqual([
      'implementer',
      [{ op: 0, text: 'Shorten it.' }],
    ]);
  });
});

test("the person's answer to a hold outlasts a clash in the task's base", () => {
  const tasks = [part('1'), part('2', ['1'], { hold: 'It has an open question.' })];
  const run = new Fast(tasks, { ...FAST, reviews: ['spec'] }).started().built('1').answer('retry', 'Use JSON.');
  run.on('2').result({ kind: 'clashed', work: run.task('2').work.on[0] });
  expect(run.doing).toEqual(['agent']);
  run.on('1').report('approved').commit('c1').on('2').begin('c1');
  expect([run.step('2').role, run.task('2').work.amendments]).toEqual(['implementer', [{ op: 0, text: 'Use JSON.' }]]);
});

test('after a clash in its base, a task waits only for the tasks that it needs', () => {
  const tasks = [part('1'), part('2'), part('3', ['2'], { hold: 'It has an open question.' })];
  const run = new Fast(tasks, { ...FAST, reviews: ['spec'] }).started().built('2').answer('retry', 'Use JSON.');
  run.on('3').result({ kind: 'clashed', work: run.task('3').work.on[0] });
  expect(run.step('3').awaited.keys).toEqual([run.task('2').key]);
});

describe('when --fast is switched', () => {
  const REVIEWED = { ...FAST, reviews: ['spec'], look_ahead: 1 };

  test('a base is made as it was chosen', () => {
    const tasks = [part('1'), part('2', ['1'])];
    const [on, off] = [true, false].map((fast) =>
      new Fast(tasks, { ...REVIEWED, fast }).started().built('1').edit(null, { fast: !fast }),
    );
    expect([on, off].map((run) => run.task('2').work.on.map((parent) => parent.joins_tip))).toEqual([
      [true],
      [undefined],
    ]);
  });

  test('look-ahead does not replay a task onto only one of the two that it stands on', () => {
    const run = new Fast([part('1'), part('2'), part('3', ['1', '2'])], REVIEWED).started();
    run.built('1').built('2').started().edit(null, { fast: false, look_ahead: 0 });
    run.move('back', '2', 'Once more.').built('2', true, 'newer tree').edit(null, { look_ahead: 1 });
    expect(run.built('3').step('3').role).toBe('spec-reviewer');
  });
});

test.each([
  ['#1', ['1', '2', '3'], ['t1']],
  ['Task 1: Add 2 rows', ['1', '2', '3'], ['t1']],
  ['Task 2 (step 1)', ['1', '2', '3'], ['t2']],
  ['tasks 1 and 2', ['1', '2', '3'], ['t1', 't2']],
  ['2', ['T001', 'T002', 'T003'], ['t2']],
  ['T1', ['1', '2', '3'], ['t1']],
  ['T1', ['1', 'T1', '3'], ['t2']],
  ['10', ['1', '2', '3'], undefined],
])('a need written as "%s" is understood among %j', (typed, ids, keys) => {
  const tasks = ids.map((id) => part(id));
  const run = new Fast(tasks, FAST).started().needing(ids[2], typed);
  expect([run.step(ids[2]).awaited?.keys, run.question?.kind]).toEqual([keys, keys ? undefined : 'blocked']);
});

test('auto passes the gates that later tasks have reached, and no earlier one', () => {
  const run = new Fast([part('1'), part('2'), part('3')], { ...FAST, task_gate_mode: 'gated' }).started();
  run.built('1').built('2').built('3');
  run.send({ type: 'answered', id: run.task('2').work.question.id, choice: 'auto', text: null });
  expect(run.run.tasks.map(({ work }) => [work.standing, work.question?.kind])).toEqual([
    ['reviewed', 'task_gate'],
    ['approved', undefined],
    ['approved', undefined],
  ]);
});
