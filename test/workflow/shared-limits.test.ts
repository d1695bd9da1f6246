import { describe, expect, test } from 'vitest';
import { loginOf } from '../../src/agents/login.ts';
import { Driver, UNATTENDED } from './driver.ts';

const HOUR = 3_600_000;
const limited = (cause) => ({ kind: 'limited', cause, what: 'has reached its limit', screen: '', resetMs: HOUR });

/** A second run, which begins its first task after the first run's agent has met trouble. */
function secondRun({ login = 'same', cause = 'limit', nowMs = 0 } = {}) {
  const first = new Driver([{ title: 'One' }], UNATTENDED).request({ login: 'same' }).begin().see(limited(cause));
  const second = new Driver([{ title: 'One' }], UNATTENDED).request({ login });
  second.state = { ...second.state, limits: first.state.limits };
  second.nowMs = nowMs;
  return second.begin();
}
const waitOf = (driver) => driver.task('1').work.step.wait;

describe('a usage limit that another run has met', () => {
  test('is waited out without starting the agent', () => {
    expect(waitOf(secondRun())).toEqual({ until_ms: HOUR + 2000, why: 'has reached its limit' });
  });

  test.each([
    ['under another login', { login: 'other' }],
    ['when it was only an API error', { cause: 'api' }],
    ['once it has ended', { nowMs: 2 * HOUR }],
  ])('holds nothing up %s', (_, how) => {
    expect(waitOf(secondRun(how))).toBeNull();
  });

  test("is lifted by the person's retry", () => {
    const second = secondRun().move('retry', '1');
    expect([waitOf(second), second.state.limits]).toEqual([null, {}]);
  });
});

test('a retry of one task ends the wait of the others in its run', () => {
  const parts = ['One', 'Two'].map((title) => ({ title, needs: [] }));
  const run = new Driver(parts, { ...UNATTENDED, fast: true });
  for (const address of ['1', '2']) run.on(address).begin();
  for (const address of ['1', '2']) run.on(address).see(limited('limit'));
  expect(run.task('2').work.step.wait).not.toBeNull();
  expect(run.move('retry', '1').task('2').work.step).toMatchObject({ kind: 'agent', wait: null });
});

test('a login is told by the variables that choose an account, and by no others', () => {
  const env = { HOME: '/home/a', ANTHROPIC_API_KEY: 'one', PWD: '/x' };
  expect(loginOf({ TMUX_PANE: '%3', JAVA_HOME: '/j', ...env, PWD: '/y' })).toBe(loginOf(env));
  for (const other of [{ ANTHROPIC_API_KEY: 'two' }, { CODEX_HOME: '/c' }, { CLAUDE_CODE_OAUTH_TOKEN: 't' }])
    expect(loginOf({ ...env, ...other })).not.toBe(loginOf(env));
});
