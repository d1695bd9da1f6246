import { expect, onTestFinished, test, vi } from 'vitest';
import { WorktreeLease } from '../../src/worktree/lease.ts';

const FILES = { whole: 'tree', nested: [] };
const ENV = {};

function afterLook() {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => vi.useRealTimers());
  const tenure = new WorktreeLease('lock', -1, ENV);
  tenure.leaveFiles(FILES);
  return tenure;
}

test('a snapshot goes to the very next op, once', () => {
  const tenure = afterLook();
  expect(tenure.admits('lock', ENV)).toBe(true);
  expect([tenure.takeFiles(), tenure.takeFiles()]).toEqual([FILES, null]);
});

test.each([
  ['the op that left it', 0, 0],
  ['a later op', 2, 0],
  ['an op that follows after a while', 1, 1000],
])('a snapshot does not go to %s', (_, ops, gapMs) => {
  const tenure = afterLook();
  for (let op = 0; op < ops; op++) tenure.admits('lock', ENV);
  vi.advanceTimersByTime(gapMs);
  expect(tenure.takeFiles()).toBeNull();
});

test('another lock or environment needs a tenure of its own', () => {
  expect([afterLook().admits('other', ENV), afterLook().admits('lock', {})]).toEqual([false, false]);
});
