import { expect, test } from 'vitest';
import { agentOf } from '../../src/workflow/task/roles.ts';
import { Driver, UNATTENDED } from './driver.ts';
import { agent } from './facts.ts';

const TWO = [{ title: 'One', checks: ['test'] }, { title: 'Two' }];
const MINUTE = 60_000;
const limited = (cause, resetMs = null) => ({ kind: 'limited', what: 'is at a limit', screen: '', cause, resetMs });

function seatOf(run, address = '1') {
  const { role, seat, wait } = run.task(address).work.step;
  return [agentOf(run.run, role, seat).command, wait && (wait.until_ms - run.nowMs) / MINUTE];
}

function waitOut(run, cause) {
  const [, minutes] = seatOf(run.see(limited(cause)));
  run.nowMs += minutes * MINUTE;
  return minutes;
}

test('an API error after many waits for a limit has tries of its own', () => {
  const run = new Driver(TWO, UNATTENDED).begin();
  for (let tries = 0; tries < 7; tries++) waitOut(run, 'limit');
  expect([waitOut(run, 'api'), run.question]).toEqual([1, undefined]);
});

test('failures within one wait, as of tasks side by side, are one try', () => {
  const run = new Driver(TWO, UNATTENDED).begin();
  for (let tasks = 0; tasks < 8; tasks++) run.see(limited('api'));
  expect([seatOf(run)[1], run.question]).toEqual([1, undefined]);
});

test('an API error is waited out for longer each time, and then asked about', () => {
  const run = new Driver(TWO, UNATTENDED).begin();
  const waits = Array.from({ length: 6 }, () => waitOut(run, 'api'));
  expect(waits).toEqual([1, 2, 4, 8, 16, 30]);
  expect(run.see(limited('api')).question.text).toContain('waiting has not helped');
  expect(seatOf(run.answer('retry'))).toEqual(['agent', null]);
});

test('a limit is waited for until its stated end, also after a stop, and a pause does not wait for that', () => {
  const run = new Driver(TWO, UNATTENDED).begin().see(limited('limit', 300 * MINUTE));
  expect(seatOf(run)[1]).toBeCloseTo(300, 0);
  expect(run.pause().doing).toEqual([]);
  run.nowMs = 200 * MINUTE;
  expect(seatOf(run.stop().resume())[1]).toBeCloseTo(100, 0);
});

test('a limit that keeps saying "in a moment" is waited out for longer each time', () => {
  const run = new Driver(TWO, UNATTENDED).begin();
  const waits = Array.from({ length: 7 }, () => {
    const [, minutes] = seatOf(run.see(limited('limit', run.nowMs + 28_000)));
    run.nowMs += minutes * MINUTE;
    return minutes;
  });
  expect(waits).toEqual([0.5, 2, 4, 8, 16, 30, 30]);
});

test('a fallback stands in for as long as the limit lasts, and the one that is free first is waited for', () => {
  const run = new Driver(TWO, { ...UNATTENDED, fallbacks: { implementing: agent('spare') } });
  expect(run.question.text).toContain('spare  (at a usage limit)');
  run.begin().result({ kind: 'agent', status: limited('limit', 60 * MINUTE), held: false, session: 's', typed: [] });
  expect([...seatOf(run), run.task('1').work.step.session]).toEqual(['spare', null, null]);
  expect(seatOf(run.report('complete').check('test'))).toEqual(['spare', null]);
  expect(seatOf(run.see(limited('limit', 90 * MINUTE)))).toEqual(['agent', expect.closeTo(60, 0)]);
  run.nowMs = 61 * MINUTE;
  expect(seatOf(run.report('complete').check().commit().begin(), '2')).toEqual(['agent', null]);
});

test('a refused login is a question at once, though there is a fallback', () => {
  const run = new Driver(TWO, { ...UNATTENDED, fallbacks: { implementing: agent('spare') } }).begin();
  expect(run.see({ kind: 'stuck', what: 'is not logged in', screen: '', cause: 'login' }).question.kind).toBe('error');
});

test('a budget lets the stage end, counts an attempt once, and allows as much again', () => {
  const run = new Driver(TWO, { ...UNATTENDED, budget: { usd: 1 } }).begin();
  const spend = (usd) => {
    const { op } = run.task('1').work.step;
    return run.send({ type: 'spent', key: 't1', op, program: 'agent', usd, tokens: 0, ms: 0 });
  };
  spend(1.5);
  expect(spend(1.5).doing).toEqual(['agent']);
  run.report('complete').check('test');
  expect([run.question.text, run.doing]).toEqual([expect.stringMatching(/\$1\.00 is spent\s+So far: \$1\.50/), []]);
  run.answer('continue');
  expect(spend(0.9).report('complete').check('test').question).toBeUndefined();
  expect(spend(0.2).report('complete').check('test').question.kind).toBe('budget');
  expect(run.edit(null, { budget: { usd: 5 } }).doing).toEqual(['agent']);
});
