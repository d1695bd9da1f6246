import { expect, test } from 'vitest';
import { MOVES } from '../../src/workflow/events.ts';
import { Driver, UNATTENDED } from './driver.ts';

const TWO = [{ title: 'A', checks: ['own'] }, { title: 'B' }];

test("advance ends the implementer's stage, waives reviewers and passes the gate", () => {
  const run = new Driver(TWO).begin().move('advance', '1').check();
  run.move('advance', '1').move('advance', '1').move('advance', '1').commit();
  expect(run.task('1').overrides).toEqual([
    { kind: 'waived', by: 'spec-reviewer' },
    { kind: 'waived', by: 'quality-reviewer' },
  ]);
});

test('advance passes no check, whether it runs or has failed', () => {
  const run = new Driver(TWO, { max_fix_rounds: 0 }).begin().report('complete');
  expect(() => run.move('advance', '1')).toThrow('is at a step that klique does itself');
  expect(() => run.check('own').move('advance', '1')).toThrow('has a failing check');
});

test('back takes the note to the implementer, and the reviews start over', () => {
  const run = new Driver(TWO).build().report('approved').move('back', '1', 'Rename it.');
  expect(run.task('1').work?.feedback).toEqual({ kind: 'comment', text: 'Rename it.' });
  expect(run.report('complete').check().task('1').phase).toBe('spec_review');
});

test('done commits a task as overridden, also one whose turn comes later', () => {
  const run = new Driver(TWO).begin().move('done', '2').move('done', '1').commit().begin().commit();
  expect(run.run.tasks.map(({ overrides }) => overrides)).toEqual([
    [{ kind: 'done_by_hand' }],
    [{ kind: 'done_by_hand' }],
  ]);
});

test('a skipped task is taken out, and is not picked again until it is reset', () => {
  const run = new Driver(TWO, UNATTENDED).begin().move('skip', '1');
  expect(() => run.move('done', '1')).toThrow('is being taken out');
  expect(run.result({ kind: 'discarded' }).build().commit().answer('keep').resume().run.mode).toBe('finished');
  expect(run.move('reset', '1').resume().begin().task('1').phase).toBe('implementing');
});

test.each(MOVES)('%s is refused for a committed task', (move) => {
  expect(() => new Driver(TWO, UNATTENDED).build().commit().move(move, '1')).toThrow('Task 1 is committed.');
});

test('a task that waits for its turn cannot be advanced, sent back or retried', () => {
  const run = new Driver(TWO).begin();
  expect(() => run.move('advance', '2')).toThrow('is blocked by Task 1: A');
  expect(() => run.move('back', '2')).toThrow('has not been started');
  expect(() => run.move('retry', '2')).toThrow('has not been started');
});

test('a note that no agent would read is refused', () => {
  const run = new Driver(TWO, UNATTENDED).build();
  expect(() => run.move('skip', '1', 'Why not.')).toThrow('gets no note');
  expect(() => run.move('retry', '1', 'Rename it.')).toThrow('has no agent left to read your note');
});

test('an advance that was meant for the implementer does not waive the review that has begun since', () => {
  const run = new Driver(TWO).build();
  const advance = (expected) => run.send({ type: 'moved', address: '1', move: 'advance', text: null, expected });
  expect(() => advance('run checks')).toThrow('has just moved on');
  expect(advance('waive review').task('1').work?.waived).toEqual(['spec-reviewer']);
});

test("a plan's name in place of a task gets a word on --plan", () => {
  const run = new Driver([{ title: 'A' }]);
  expect(() => run.task('plan')).toThrow('Its tasks are 1. To name a plan, use --plan.');
  expect(() => run.task('7')).toThrow(/Its tasks are 1\.$/);
});
