import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { branchOf, moveToFreshClone, sections, statuses, subjects } from '../support/deliveries.ts';
import { realGitea } from './support/gitea.ts';
import { checkedGitHub } from './support/github.ts';

const FORGES = {
  'a real Gitea': realGitea,
  "Debian's gh and a stand-in for GitHub": checkedGitHub,
};

test.each(Object.entries(FORGES))('three stacked pull requests, a fix and a sync, with %s', async (_, start) => {
  const box = testBox({ plan: sections(2, 1, 1), config: { final_review: true, verify: ['true'] } });
  const forge = await start(box);
  const pulls = (...numbers) => Promise.all(numbers.map((number) => forge.pull(number)));
  await box.expectExit(0, 'run', '--yes');
  expect((await pulls(1, 2, 3)).map(({ title, head, base }) => [title, base, subjects(forge, head, base)])).toEqual([
    ['Title 1', 'main', ['feat: part 1', 'feat: part 2']],
    ['Title 2', branchOf(1), ['feat: part 3']],
    ['Title 3', branchOf(2), ['feat: part 4']],
  ]);
  expect(statuses(box)).toEqual(['completed', 'completed', 'completed']);

  await forge.review(1, {
    verdict: 'changes',
    body: 'Nearly',
    comments: [{ path: 'task-1.txt', line: 1, body: 'Say more' }],
  });
  expect((await box.expectExit(3, 'fix')).stdout).toContain('Say more');
  await box.answer('yes');
  await box.until('the fix', async () => (await box.status()).plans[0].mode === 'finished');
  expect(box.brief('implementer F1 1')).toContain('Say more');
  expect(subjects(forge, branchOf(1)).at(-1)).toBe('fix: address feedback');
  expect((await forge.pull(1)).body).toContain('Task F1');

  await box.until('the forge to see the fix', async () => {
    const { commit = forge.git('rev-parse', branchOf(1)) } = await forge.pull(1);
    return commit === box.git('rev-parse', branchOf(1));
  });
  await forge.merge(1, { style: 'squash' });
  await box.expectExit(0, 'sync');
  expect((await pulls(2, 3)).map(({ head, base, state }) => [state, base, subjects(forge, head, base)])).toEqual([
    ['open', 'main', ['feat: part 3']],
    ['open', branchOf(2), ['feat: part 4']],
  ]);
  expect(forge.git('ls-tree', '--name-only', branchOf(3))).toContain('task-F1.txt');
  expect(box.git('reflog', '--format=%gs', 'HEAD')).toBe('commit (initial): Start');
});

test('a fresh clone goes on after a squash merge on a real Gitea, which drops the trailers and the branch', async () => {
  const box = testBox({
    plan: sections(2, 2),
    config: { reviews: [] },
    agent: { 'implementer 4 1': 'report blocked' },
  });
  const gitea = await realGitea(box);
  await box.question('--yes');
  box.git('push', '-q', 'origin', branchOf(2));
  await gitea.merge(1, { deleteBranch: true });
  await moveToFreshClone(box);

  await box.expectExit(0, 'run', '--yes');
  expect(box.calls().slice(4)).toEqual(['implementer 4']);
  expect([(await gitea.pull(2)).base, ...subjects(gitea, branchOf(2))]).toEqual([
    'main',
    'feat: part 3',
    'feat: part 4',
  ]);
});
