import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BRANCH } from '../support/box.ts';
import { confined, expectConfinement, loopbackServer } from '../support/confinement.ts';
import { testAnySandbox } from '../support/confinement-cases.ts';
import { offerSrt } from './support/srt.ts';

const withSrt = (box) => {
  offerSrt(join(box.root, 'bin'));
  return { network: ['example.test'] };
};

test('in srt, no agent, check, set-up or hook reaches what is not its own, and an honest task finishes', () =>
  expectConfinement({ prepare: (box) => box.confine(withSrt(box)), hidesGitTokens: false }));

testAnySandbox(withSrt);

test('only a listed host is reached, and srt leaves none of its files in a commit', async () => {
  const [listed, other] = [await loopbackServer(), await loopbackServer()];
  const get = (who) =>
    [listed, other]
      .flatMap(({ host }) => [`curl -s http://${host}/${who}`, `curl -s --noproxy '*' http://${host}/direct`])
      .join('; ');
  const box = confined({
    terms: { network: [listed.host] },
    agent: { implementer: `${get('agent')}; work; complete; hang` },
    config: { verify: [`${get('check')}; true`] },
  });
  withSrt(box);
  await box.expectExit(0, 'run', '--yes');
  expect([[...new Set(listed.requests)].sort(), other.requests]).toEqual([['/agent', '/check'], []]);
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
});

test("a token in git's config refuses the run", async () => {
  const box = confined();
  box.confine(withSrt(box));
  box.git('remote', 'add', 'origin', 'https://me:secret@forge.test/r.git');
  expect((await box.expectExit(1, 'run', '--yes')).stderr).toMatch(
    /\.git\/config holds a token.*\n.*credential helper/,
  );
});
