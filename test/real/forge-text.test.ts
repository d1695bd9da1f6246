import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inert, inertCode, inertLine } from '../../src/briefs/forge-text.ts';
import { forgeIn, pushBranch, REQUEST } from '../forges/context.ts';
import { hostileText } from '../forges/hostile-text.ts';
import { testBox } from '../support/box.ts';
import { realGitea } from './support/gitea.ts';

test('on a real Gitea, hostile text shows no link or image, tells nobody and closes nothing, even squashed', async () => {
  const box = testBox();
  const gitea = await realGitea(box);
  const forge = await forgeIn(box);
  for (const user of ['bob', 'eve']) await gitea.addUser(user);
  for (const title of ['Must stay', 'Must close']) await gitea.call('POST', 'repos/team/app/issues', { title });
  const texts = [
    '[a](x`) @bob Closes #1 ![](url) `',
    `closes ${gitea.url}/team/app/issues/1`,
    ...fc.sample(hostileText, { seed: 11, numRuns: 400 }),
  ];
  const body = texts.map((text) => `- ${inert(text)} and ${inertCode(text)}`).join('\n');
  const rendered = await gitea.send('POST', 'markdown', { Text: body, Mode: 'comment', Context: '/team/app' });
  expect(new Set((await rendered.text()).match(/(?<=<)\w+/g))).toEqual(new Set(['ul', 'li', 'code']));

  // The last line is left live. Once it has acted, the rest has had its turn.
  const request = { title: inertLine('Fixes #1 for @bob'), body: `${body}\n\nCloses #2 for @eve` };
  pushBranch(box, REQUEST.head);
  const { number } = await forge.open({ ...REQUEST, ...request });
  const notices = async (user) => (await gitea.call('GET', 'notifications', undefined, user)).length;
  await gitea.until('the live mention', () => notices('eve'));
  const squash = { Do: 'squash', MergeTitleField: request.title, MergeMessageField: request.body };
  await gitea.until(
    'the merge',
    async () => (await gitea.send('POST', `repos/team/app/pulls/${number}/merge`, squash)).ok,
  );
  const timeline = async (issue) => (await gitea.call('GET', `repos/team/app/issues/${issue}/timeline`)) ?? [];
  await gitea.until('the commit to be read', async () => (await timeline(2)).some(({ type }) => type === 'commit_ref'));
  const { state } = await gitea.call('GET', 'repos/team/app/issues/1');
  expect([state, await timeline(1), await notices('bob')]).toEqual(['open', [], 0]);
});
