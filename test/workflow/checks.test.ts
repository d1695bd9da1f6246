import { describe, expect, test } from 'vitest';
import { Driver, UNATTENDED } from './driver.ts';
import { checkResult } from './facts.ts';

const PROJECT = { ...UNATTENDED, verify: ['suite'], max_fix_rounds: 0 };
const THREE = [{ title: 'A' }, { title: 'B' }, { title: 'C' }];

describe('when the checks change', () => {
  test('a commit that has yet to land waits for the new one', () => {
    const run = new Driver([{ title: 'A' }], UNATTENDED).build();
    expect(run.doing).toEqual(['commit']);
    run
      .stop()
      .edit(null, { verify: ['suite'] })
      .resume()
      .answer('yes');
    expect(run.doing).toEqual(['check']);
  });

  test('the failure of one that was removed while it ran does not send the task back', () => {
    const run = new Driver([{ title: 'A', checks: ['typo'] }], UNATTENDED).begin().report('complete');
    const result = run.checking('typo');
    run
      .edit([{ title: 'A' }])
      .answer('yes')
      .result(result);
    expect(run.doing).toEqual(['commit']);
    expect(run.task('1').last_verify_result).toBe('no checks');
  });

  test('the failure of one that was removed does not make the base red', () => {
    const run = new Driver(THREE, PROJECT).answer('yes').result({ kind: 'begun', base: 'base' });
    run.edit(null, { verify: [] }).answer('yes');
    run.result({ kind: 'base_checked', checks: [checkResult({ command: 'suite', scope: 'project' }, false)] });
    expect(run.task('1').phase).toBe('implementing');
  });

  test("a deferred failure blocks once the command is the task's own", () => {
    const run = new Driver([{ title: 'A', checks: ['suite'] }], { ...PROJECT, task_gate_mode: 'gated' });
    run.build('suite').answer('defer').check('suite').edit(null, { verify: [] }).answer('yes').answer('yes');
    expect(run.doing).toEqual(['check']);
    expect(run.check('suite').question.kind).toBe('fix_limit');
  });
});

describe("the project's checks", () => {
  const deferred = (until: string | null) =>
    new Driver(THREE, PROJECT).build('suite').answer('defer', until).check('suite').commit();

  test('may fail while deferred, and the overrides say so', () => {
    const run = deferred(null).build('suite').commit();
    expect(run.task('2').overrides).toEqual([{ kind: 'deferred' }]);
  });

  test('block again once they have passed', () => {
    expect(deferred(null).build().commit().build('suite').question.kind).toBe('fix_limit');
  });

  test('block again at the task that the person named', () => {
    expect(deferred('3').build('suite').commit().build('suite').question.kind).toBe('fix_limit');
  });

  test('block again when the named task is skipped or removed', () => {
    expect(deferred('3').move('skip', '3').build('suite').question.kind).toBe('fix_limit');
    expect(deferred('3').edit(THREE.slice(0, 2)).build('suite').question.kind).toBe('fix_limit');
  });

  test('cannot be deferred until the task itself', () => {
    expect(() => deferred('1')).toThrow('Task 1 is not a later task on this branch.');
  });

  test("are the only ones that can be deferred, never a task's own", () => {
    const run = new Driver([{ title: 'A', checks: ['own'] }], PROJECT).build('own');
    expect(run.question.choices).toEqual(['retry', 'accept', 'stop']);
  });

  test('are left out for a task that the plan means to end red', () => {
    expect(new Driver([{ title: 'A', ends_red: true }], PROJECT).build('suite').doing).toEqual(['commit']);
  });
});

test('an approval does not stand for a tree that changed before the next review', () => {
  const run = new Driver(THREE).build().report('approved').result({ kind: 'tree_changed', by: 'person' });
  const snapshot = { tree: 'edited', files: ['a.ts'], file_count: 1 };
  expect(run.result({ kind: 'checked', snapshot, obstacles: [], checks: [], signs: [] }).task('1').phase).toBe(
    'spec_review',
  );
});
