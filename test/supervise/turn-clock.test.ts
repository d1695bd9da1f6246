import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ADAPTERS } from '../../src/agents/adapters.ts';
import { Attempt } from '../../src/supervise/attempt.ts';
import { TurnClock } from '../../src/supervise/turn-clock.ts';

const SESSION = '3f2b8c1e-5a4d-4e6f-9b7a-0c1d2e3f4a5b';
const IDLE_SECONDS = 300;

/** `secondsToEnd` looks once a second, after `each`, and gives up at twice the idle limit. */
function watching(adapter) {
  const folder = mkdtempSync(join(tmpdir(), 'kq-turn-'));
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => {
    vi.useRealTimers();
    rmSync(folder, { recursive: true });
  });
  const attempt = new Attempt(folder);
  attempt.prepare();
  writeFileSync(attempt.path('adapter'), adapter);
  const watch = new TurnClock(attempt, { idleLimitMs: IDLE_SECONDS * 1000, isHeadless: false, prompted: true });
  let [events, looks] = [10_000, 0];
  const look = (screen = `a new word: ${'abc'[looks++ % 3]}`, isHeld = false) => {
    vi.advanceTimersByTime(1000);
    return watch.look({ screen, size: '80x24', isHeld }).state.kind;
  };
  return {
    watch,
    look,
    report: () => writeFileSync(attempt.reportPath, JSON.stringify({ status: 'complete', summary: 'x'.repeat(looks) })),
    hook(name, fields) {
      const event = { hook_event_name: name, session_id: SESSION, ...fields };
      writeFileSync(join(attempt.inbox, `event-${events++}-1.json`), JSON.stringify(event));
    },
    secondsToEnd(each = () => {}) {
      for (let seconds = 0; seconds < 2 * IDLE_SECONDS; seconds++) {
        each();
        if (look() === 'ended') return seconds;
      }
      return null;
    },
  };
}

test.each(ADAPTERS.map(({ name }) => name))('%s: a report ends the turn though the screen never rests', (adapter) => {
  const { report, secondsToEnd } = watching(adapter);
  expect(secondsToEnd()).toBeNull();
  report();
  expect(secondsToEnd()).toBe(10);
});

test('hook events after a report prolong the turn, but not beyond the idle limit', () => {
  const quiet = watching('claude');
  quiet.hook('UserPromptSubmit');
  quiet.report();
  expect(quiet.secondsToEnd()).toBe(60);

  const busy = watching('claude');
  busy.report();
  expect(busy.secondsToEnd(() => busy.hook('PostToolUse'))).toBe(IDLE_SECONDS);
});

test('nor does a report that is written again and again', () => {
  const { report, secondsToEnd } = watching('generic');
  expect(secondsToEnd(report)).toBe(IDLE_SECONDS);
});

test('what the person asks for after a report gets time, until the agent reports anew', () => {
  const { report, look, secondsToEnd } = watching('generic');
  report();
  expect(Array.from({ length: 400 }, () => look(undefined, true))).not.toContain('ended');
  expect(Array.from({ length: 100 }, () => look())).not.toContain('ended');
  report();
  expect(secondsToEnd()).toBe(10);
});

test.each([
  ['shell', 0],
  ['monitor', 0],
  ['subagent', 60],
])('Claude Code that has reported and left a %s running is waited for %i s', (type, seconds) => {
  const { hook, report, look, secondsToEnd } = watching('claude');
  hook('UserPromptSubmit');
  hook('Stop', { background_tasks: [{ type }] });
  expect(look()).toBe('working');
  report();
  expect(secondsToEnd()).toBe(seconds);
});

test('Claude Code with its hooks off has ended once it has reported and is still', () => {
  const { report, look } = watching('claude');
  report();
  expect(['❯', '❯', '❯'].map((screen) => look(screen))).toEqual(['working', 'working', 'ended']);
});

test.each([
  ['a spinner', true, (at) => `Thinking ${'|/-\\'[at % 4]}`],
  ['dots that come and go', true, (at) => `Thinking${'.'.repeat(at % 4)}`],
  ['a clock above its output', true, (at) => `12:00:${10 + at}\nwords\n>`],
  ['a row of dots that grows', false, (at) => '.'.repeat(at)],
  ['numbers that scroll', false, (at) => [1, 2, 3, 4, 5].map((line) => `step ${10 + at + line}`).join('\n')],
])('a program that shows only %s is idle: %s', (_, isIdle, screenAt) => {
  const { watch, look } = watching('generic');
  for (let at = 0; at < 30; at++) look(screenAt(at));
  expect(watch.idleMs > 20_000).toBe(isIdle);
});
