import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { sections } from '../support/deliveries.ts';
import { giteaApi } from '../support/gitea-api.ts';
import { checkedGitHub } from './support/github.ts';

const PULLS = 10;
const DEFAULT_SECONDS = 30;
const SECONDS = 0.2;
/** After so many rounds with no news, the wait is at its longest. */
const SETTLING_ROUNDS = 6;
const ROUNDS = 4;

const FORGES = {
  GitHub: { start: checkedGitHub, isFirstLook: ({ body }) => body?.variables?.number === 1 },
  Gitea: { start: giteaApi, isFirstLook: ({ path }) => path.endsWith('/pulls/1') },
};

// A slow machine only lengthens the waits, so this cannot fail by chance.
test.each(Object.entries(FORGES))(
  'ten idle pull requests on %s take at most 600 requests an hour',
  async (name, how) => {
    const box = testBox({ plan: sections(...Array(PULLS).fill(1)), config: { reviews: [], watch_seconds: SECONDS } });
    const forge = await how.start(box);
    await box.expectExit(0, 'run', '--yes');
    for (const { number } of forge.pulls) {
      forge.status(number, { state: 'success' });
      forge.review(number, { author: 'writer', verdict: 'approve' });
    }
    box.klique('watch');
    const isSeen = ({ errand, pr_status: status }) => !errand && status?.review === 'approved';
    await box.until('the watch to catch up', () => box.runs()[0].watch && box.runs()[0].deliveries.every(isSeen));

    const rounds = [];
    forge.intercept = async (request, proceed) => {
      if (how.isFirstLook(request)) rounds.push({ fromMs: Date.now(), requests: 0 });
      const round = rounds.at(-1) ?? { requests: 0 };
      const answer = proceed();
      Object.assign(round, { toMs: Date.now(), requests: round.requests + 1 });
      return answer;
    };
    for (let count = 1; count <= SETTLING_ROUNDS + ROUNDS + 1; count++)
      await box.until(`round ${count}`, () => rounds.length >= count);

    // Only the waits between the rounds are scaled. The time in the requests would not grow, and is counted as none.
    const measured = rounds.slice(SETTLING_ROUNDS, SETTLING_ROUNDS + ROUNDS);
    const requests = measured.reduce((sum, round) => sum + round.requests, 0) / ROUNDS;
    const waitsMs = measured.map(({ toMs }, index) => rounds[SETTLING_ROUNDS + index + 1].fromMs - toMs);
    const intervals = Math.min(...waitsMs) / 1000 / SECONDS;
    const perHour = (requests * 3600) / (intervals * DEFAULT_SECONDS);
    console.log(
      `${name}: ${requests} requests a round, ${intervals.toFixed(1)} intervals apart: ${Math.round(perHour)} an hour`,
    );
    expect(requests).toBeGreaterThanOrEqual(PULLS);
    expect(perHour).toBeLessThanOrEqual(600);
    expect(box.calls()).toHaveLength(PULLS);
  },
);
