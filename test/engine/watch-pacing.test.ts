import { expect, test } from 'vitest';
import { Pacing } from '../../src/engine/watch/pacing.ts';

const INTERVAL_MS = 30_000;
const HOUR_MS = 3_600_000;

/** The times of the rounds in five hours, if requests take no time at all. */
function roundsOf(requests: number, hasNews: boolean): number[] {
  let nowMs = 10 * HOUR_MS;
  const pacing = new Pacing(() => nowMs);
  const rounds: number[] = [];
  for (; nowMs < 15 * HOUR_MS; nowMs += 250) {
    if (!pacing.isDue(INTERVAL_MS, hasNews)) continue;
    rounds.push(nowMs);
    for (let count = 0; count < requests; count++) pacing.countRequest();
    pacing.endRound(hasNews);
  }
  return rounds;
}

const gapsOf = (rounds: number[]) => rounds.slice(1, 7).map((atMs, index) => (atMs - rounds[index]) / INTERVAL_MS);

test('with no news the looks come ever less often, down to every ten intervals', () => {
  expect(gapsOf(roundsOf(1, false))).toEqual([2, 4, 8, 10, 10, 10]);
});

test('with news they come every interval, unless a round takes more than four requests', () => {
  expect([4, 10, 60].map((requests) => gapsOf(roundsOf(requests, true))[0])).toEqual([1, 2.5, 15]);
});

test('news on our side ends a long wait', () => {
  let nowMs = 0;
  const pacing = new Pacing(() => nowMs);
  for (let round = 0; round < 5; round++) pacing.endRound(false);
  nowMs = INTERVAL_MS;
  expect([pacing.isDue(INTERVAL_MS, false), pacing.isDue(INTERVAL_MS, true)]).toEqual([false, true]);
});

// Ten pull requests take 10 requests a round on GitHub, and 30 or more on Gitea.
test.each([10, 30, 40, 70, 110].flatMap((requests) => [false, true].map((hasNews) => ({ requests, hasNews }))))(
  'no hour has over 600 requests, with $requests a round and news: $hasNews',
  ({ requests, hasNews }) => {
    const rounds = roundsOf(requests, hasNews);
    const inHours = rounds.map((fromMs) => rounds.filter((atMs) => atMs >= fromMs && atMs < fromMs + HOUR_MS).length);
    expect(rounds.length).toBeGreaterThan(20);
    expect(Math.max(...inHours) * requests).toBeLessThanOrEqual(600);
  },
);
