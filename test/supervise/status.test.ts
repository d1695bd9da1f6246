import { expect, test } from 'vitest';
import { statusOf } from '../../src/supervise/status.ts';

const REPORT = { report: { status: 'complete', summary: '', issues: [], notes: [], unverified: [] } };
const LIMIT = { kind: 'failed', why: 'hit a usage limit', cause: 'limit', resetMs: 7 };
const BROKE = { kind: 'failed', why: 'broke off' };

function status({ state = { kind: 'working' }, typed = null, session = null, clocks, expected, ...seen }) {
  return statusOf(
    {
      turn: { state, typed, session },
      clocks: { stillMs: 0, idleMs: 0, stateMs: 0, ...clocks },
      ...{ pane: 'alive', exitCode: null, report: null, output: 'last words', ...seen },
    },
    { idleLimitMs: 60_000, isHeadless: false, isResumed: false, ...expected },
  );
}

test.each([
  ['works', {}, { kind: 'working' }],
  ['has been idle too long', { clocks: { idleMs: 60_000 } }, { kind: 'stuck', cause: 'idle', screen: 'last words' }],
  ['ends its turn with a report', { state: { kind: 'ended' }, report: REPORT }, { kind: 'reported' }],
  ['ends its turn with none', { state: { kind: 'ended' } }, { kind: 'silent', problem: null }],
  ['leaves a bad report', { state: { kind: 'ended' }, report: { problem: 'is bad' } }, { problem: 'is bad' }],
  ['hits a limit', { state: LIMIT }, { kind: 'limited', cause: 'limit', resetMs: 7 }],
  ['hits a limit after its report', { state: LIMIT, report: REPORT }, { kind: 'reported' }],
  ['is refused its login', { state: { ...BROKE, cause: 'login' } }, { kind: 'stuck', cause: 'login' }],
  ['is headless and about to exit', { state: LIMIT, expected: { isHeadless: true } }, { kind: 'working' }],
  ['exits with 0 and no report', { pane: 'dead', exitCode: 0 }, { kind: 'silent' }],
  ['crashes after its report', { pane: 'dead', exitCode: 3, report: REPORT }, { kind: 'reported' }],
  ['crashes', { pane: 'dead', exitCode: 3 }, { kind: 'stuck', what: 'exited with status 3 and no valid report' }],
  ['is killed', { pane: 'dead' }, { kind: 'stuck', what: 'was killed before it reported' }],
  ['loses its pane', { pane: 'gone' }, { kind: 'lost', cause: 'host' }],
])('an agent that %s', (_, seen, expected) => {
  expect(status(seen)).toMatchObject(expected);
});

test('nothing is said of a crash until its output has arrived', () => {
  expect(status({ pane: 'exiting', exitCode: 3 })).toBeNull();
  expect(status({ pane: 'exiting', exitCode: 3, clocks: { stillMs: 3000 } }).kind).toBe('stuck');
});

test('a resumed agent that dies before any word has lost its conversation, unless it says why', () => {
  const died = { pane: 'dead', exitCode: 1, typed: [], expected: { isResumed: true } };
  expect(status({ ...died, state: BROKE })).toMatchObject({ kind: 'lost', cause: 'conversation' });
  expect(status({ ...died, state: LIMIT }).kind).toBe('limited');
  expect(status({ ...died, session: 'resumed' }).kind).toBe('stuck');
});
