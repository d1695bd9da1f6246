import { expect, test } from 'vitest';
import { ReadingPace } from '../../src/client/connection/reading-pace.ts';

test('a longer plan is read less often, but each second, and at once after a quiet spell', () => {
  let nowMs = 5000;
  const pace = new ReadingPace(() => nowMs);
  expect(pace.waitMs).toBe(0);
  const waits = [10, 500, 5000].map((taskCount) => {
    pace.noteReading(taskCount);
    return pace.waitMs;
  });
  expect(waits).toEqual([5, 250, 1000]);
  nowMs += 1500;
  expect(pace.waitMs).toBe(0);
});
