import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BRANCH, PLAN, testBox } from '../support/box.ts';
import { expectNothingLeft, watchTmp } from '../support/leftovers.ts';
import { planOf } from '../support/plans.ts';
import { expectOneCommitEach, filesByCommit } from '../system/git/repository.ts';

const waitIn = (name) => `mark ${name}; await ${name}-go`;

test('a run outlives the deletion of its plan, branch and worktree under an agent, a check and a hook', async () => {
  const box = watchTmp(
    testBox({
      plan: planOf(3),
      config: { reviews: ['spec'], verify: ['project-check'] },
      agent: {
        'implementer 1 1': `work; ${waitIn('implementing')}; complete`,
        'spec-reviewer 2 1': `${waitIn('reviewing')}; approve`,
        'implementer 3 1': `work; ${waitIn('third')}; complete`,
      },
    }),
  );
  box.program('project-check', `if [ -e task-2.txt ]; then ${waitIn('checking')}; fi; test -e README.md`);
  box.hook('pre-commit', `if [ -e task-3.txt ]; then ${waitIn('committing')}; fi`);
  const following = box.expectExit(0, 'run', '--yes');

  const worktree = async () => rmSync(await box.worktree(), { recursive: true });
  const branch = () => box.git('update-ref', '-d', `refs/heads/${BRANCH}`);
  const prune = () => box.git('worktree', 'prune');
  const plan = () => rmSync(`${box.repo}/${PLAN}`);
  for (const [stage, ...deletions] of [
    ['implementing', plan, worktree],
    ['checking', worktree],
    ['reviewing', worktree, prune, branch],
    ['third', branch],
    ['committing', worktree],
  ]) {
    await Promise.race([box.marked(stage), following]);
    for (const remove of deletions) await remove();
    box.mark(`${stage}-go`);
  }
  await following;

  expectOneCommitEach(box, 3);
  expect(filesByCommit(box)).toEqual([['task-1.txt'], ['task-2.txt'], ['task-3.txt']]);
  // Only what had never been checked went with the worktree, and had to be written again.
  expect(box.calls().filter((call) => call.startsWith('implementer'))).toEqual(
    [1, 1, 2, 3].map((id) => `implementer ${id}`),
  );
  await expectNothingLeft(box);
});

async function deletedUnderCheck() {
  const box = testBox({
    config: { reviews: [], setup: ['! test -e "$BOX/offline"'], verify: ['project-check'] },
  });
  box.program('project-check', `if grep -qs 'attempt 1' task-1.txt; then ${waitIn('checking')}; fi`);
  const asked = box.question('--yes');
  await box.marked('checking');
  box.write('../offline', '');
  rmSync(await box.worktree(), { recursive: true });
  box.mark('checking-go');
  expect((await asked).kind).toBe('error');
  rmSync(`${box.root}/offline`);
  return box;
}

test('work that was being checked comes back when its deleted worktree can be made only later', async () => {
  const box = await deletedUnderCheck();
  await box.answer('retry');
  await box.expectExit(0, 'run');
  expect([box.calls(), box.git('show', `${BRANCH}:task-1.txt`)]).toEqual([['implementer 1'], 'task 1, attempt 1']);
});

test('that work is saved when the task is skipped instead', async () => {
  const box = await deletedUnderCheck();
  await box.expectExit(0, 'task', 'skip', '1');
  await box.expectExit(1, 'run');
  const [, id] = /was being checked then is saved: klique recover (\w+)/.exec(await box.log());
  expect(box.git('show', `${id}:task-1.txt`)).toBe('task 1, attempt 1');
});
