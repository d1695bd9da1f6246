import { describe, expect, test } from 'vitest';
import { checksOf } from '../../src/workflow/task/checks.ts';
import { Driver, UNATTENDED } from './driver.ts';
import { agent, checkResult } from './facts.ts';

const FAST = { ...UNATTENDED, fast: true };
const BOTH = { ...FAST, reviews: ['spec', 'quality'] };
const part = (number, needs = [], more = {}) => ({
  title: `Part ${number}`,
  needs: needs.map((address) => ({ address, kind: 'stated', via: null })),
  ...more,
});
const parts = (count, more = {}) => Array.from({ length: count }, (_, index) => part(index + 1, [], more));
const report = (status, more = {}) => ({ status, summary: '', issues: [], notes: [], unverified: [], ...more });
const underWay = (run) => run.run.tasks.flatMap(({ address, work }) => (work ? address : []));
const stepOf = (run, address) => run.task(address).work.step;
const keysOn = ({ on }) => on.map(({ key }) => key);

/** Brings every task that can start to its implementer. */
function started(run) {
  if (run.question?.kind === 'start') run.answer('yes');
  for (;;) {
    const task = run.run.tasks.find(({ work }) => work?.step.kind === 'begin');
    if (!task) return run;
    run.on(task.address).begin();
  }
}

function checked(run, address, passed = true) {
  const checks = checksOf(run.run, run.task(address)).map((check) => checkResult(check, passed));
  const snapshot = { tree: `tree ${address}`, digest: `change ${address}`, files: ['a.ts'], file_count: 1 };
  return run.on(address).result({ kind: 'checked', signs: [], snapshot, obstacles: [], checks });
}

const built = (run, address, passed = true) => checked(run.on(address).report('complete'), address, passed);

const needing = (run, address, ...needs) =>
  run.on(address).see({ kind: 'reported', report: report('blocked', { needs }) });

function replayed(run, address, more = {}) {
  const tree = `tree ${address}`;
  const result = { base: 'newer', from: tree, tree, outcome: 'clean', conflicts: [], reviews: null, ...more };
  return run.on(address).result({ kind: 'replayed', ...result });
}

function reviewed(run, first, second) {
  const status = { kind: 'reported', report: first };
  return run.result({ kind: 'agent', status, held: false, session: null, typed: [], second });
}

describe('what starts', () => {
  test('without --fast, inferred needs change nothing', () => {
    expect(underWay(started(new Driver(parts(3), { ...UNATTENDED, parallel: 4 })))).toEqual(['1']);
  });

  test('the longest chains go first, and a review leaves its place to the next task', () => {
    const tasks = [1, 3, 1, 2].map((chain, index) => part(index + 1, [], { chain }));
    const run = started(new Driver(tasks, { ...BOTH, parallel: 2 }));
    expect(underWay(run)).toEqual(['2', '4']);
    expect(underWay(built(run, '4'))).toEqual(['1', '2', '4']);
  });

  test('a task takes all the earlier work that is ready, and knows what it lacks', () => {
    const run = started(new Driver([...parts(3), part(4, ['3'])], BOTH));
    const { work } = built(built(run, '1'), '3').task('4');
    expect([keysOn(work), work.lacks]).toEqual([['t1', 't3'], ['t2']]);
  });

  test('a task that is not built passes its needs on', () => {
    const tasks = [part(1), part(2, ['1'], { marked_done: true }), part(3, ['2']), part(4)];
    expect(underWay(started(new Driver(tasks, BOTH)))).toEqual(['1', '4']);
  });

  test('nothing starts on work that stands on a task that was sent back', () => {
    const run = started(built(started(new Driver([part(1), part(2, ['1']), part(3, ['2'])], BOTH)), '1'));
    built(run.on('1').report('needs-changes').answer('yes'), '2');
    expect(underWay(run)).toEqual(['1', '2']);
    expect(keysOn(built(run, '1').task('3').work)).toEqual(['t1', 't2']);
  });

  test('a fix round waits for a place, and gets it before a new task', () => {
    const run = started(built(started(new Driver(parts(3), { ...BOTH, parallel: 1 }, { yes: true })), '1'));
    expect(run.on('1').report('needs-changes').doing).toEqual(['agent']);
    expect([run.on('2').report('complete').doing, underWay(run)]).toEqual([
      ['agent', 'check'],
      ['1', '2'],
    ]);
  });

  test('only so many tasks are checked at once', () => {
    const run = started(new Driver(parts(3, { checks: ['test'] }), { ...BOTH, parallel_checks: 2 }));
    for (const address of ['1', '2', '3']) run.on(address).report('complete');
    expect(run.doing).toEqual(['check', 'check']);
    expect(checked(run, '2').doing).toEqual(['check', 'agent', 'check']);
  });

  test('behind a task that waits for the person, only so many get a worktree', () => {
    const run = started(new Driver(parts(9), { ...FAST, parallel: 1 })).report('blocked');
    for (const address of ['2', '3', '4']) built(started(run), address);
    expect([underWay(run), run.doing]).toEqual([['1', '2', '3', '4'], ['agent']]);
  });
});

describe('a wrong guess', () => {
  test.each([['2'], ['3'], ['9'], ['the parser']])('needs %s from task 2 is an ordinary question', (id) => {
    expect(needing(started(new Driver(parts(3), BOTH)), '2', id).question.kind).toBe('blocked');
  });

  test('the same need waits for the work, then for the commit, and is then a question', () => {
    const run = needing(started(new Driver(parts(2), BOTH)), '2', 'T1').result({ kind: 'halted' });
    expect(keysOn(stepOf(built(run, '1'), '2'))).toEqual(['t1']);
    needing(replayed(run, '2'), '2', '1').result({ kind: 'halted' });
    expect(stepOf(run, '2').kind).toBe('wait');
    reviewed(run.on('1'), report('approved'), report('approved')).commit('c1');
    needing(replayed(run, '2', { base: 'c1', outcome: 'same' }), '2', '1');
    expect([run.question.kind, run.task('2').work.fix_rounds]).toEqual(['blocked', 0]);
  });

  test('a need that was committed while the implementer looked is brought in at once', () => {
    const run = built(started(new Driver(parts(2), FAST)), '1').commit('c1');
    expect(needing(run, '2', '1').result({ kind: 'halted' }).doing).toEqual(['replay']);
  });

  test('a conflict with the needed work is no fix round', () => {
    const run = needing(started(new Driver(parts(2), { ...BOTH, max_fix_rounds: 0 })), '2', '1');
    replayed(built(run.result({ kind: 'halted' }), '1'), '2', { outcome: 'changed', conflicts: ['a.ts'] });
    expect([run.question, stepOf(run, '2').role]).toEqual([undefined, 'implementer']);
  });

  test('a failed check never passes for want of a change in the base', () => {
    const run = built(started(new Driver(parts(2, { checks: ['test'] }), FAST)), '2', false);
    run.move('skip', '1').on('1').result({ kind: 'discarded' });
    expect(replayed(run, '2', { base: 'base', outcome: 'same' }).doing).toEqual(['check']);
    expect(checked(run, '2', false).task('2').work.fix_rounds).toBe(1);
  });
});

describe('both reviews', () => {
  const refusal = (issue) => report('needs-changes', { issues: [issue] });
  const inReview = (settings = {}) => built(started(new Driver(parts(1), { ...BOTH, ...settings })), '1');

  test('two refusals are one question, and skipping it waives both', () => {
    const run = reviewed(inReview(), refusal('No limit.'), refusal('Bad name.'));
    expect(run.question.text).toMatch(/the spec reviewer and the quality reviewer ask.*No limit.*Bad name/s);
    expect(run.answer('skip').task('1').work.waived).toEqual(['spec-reviewer', 'quality-reviewer']);
  });

  test("the first's approval is not enough", () => {
    expect(reviewed(inReview(), report('approved'), refusal('Bad name.')).question.kind).toBe('review');
    expect(stepOf(reviewed(inReview(), report('approved')), '1').role).toBe('quality-reviewer');
  });

  test('a verifier, and two of Gemini CLI, have the worktree to themselves', () => {
    const gemini = { ...agent('gemini'), adapter: 'gemini' };
    const agents = { implementing: gemini, verifying: gemini, spec_review: gemini, quality_review: gemini };
    const seconds = [{}, { verify_prompt: '/verify' }, { agents }].map((one) => stepOf(inReview(one), '1').second);
    expect(seconds).toEqual([expect.objectContaining({ role: 'quality-reviewer' }), null, null]);
  });
});

test.each([
  [false, ['t1', 't2']],
  [true, undefined],
])('an approved task is replayed early, once, unless commits mark progress (%s)', (marks, on) => {
  const settings = { ...FAST, reviews: ['spec'], marks_progress: marks };
  const run = built(started(new Driver(parts(3, { checks: ['test'] }), settings)), '3').report('approved');
  expect(stepOf(built(run, '1'), '3').kind).toBe('queue');
  expect(stepOf(built(run, '2'), '3').on?.map(({ key }) => key)).toEqual(on);
  if (on) checked(replayed(run, '3'), '3');
  expect(stepOf(run.on('1').report('approved').commit('c1'), '3').kind).toBe('queue');
});
