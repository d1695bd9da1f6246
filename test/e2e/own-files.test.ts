import { existsSync, lstatSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';
import { listening, make } from '../support/instances.ts';
import { plan, task } from '../support/plans.ts';
import { DAMAGE, gitFolderOf } from '../support/power-cut.ts';
import { addSubmodule, filesByCommit } from '../system/git/repository.ts';

const config = { reviews: [] };

async function askToMerge(box) {
  await box.question('--gate', 'auto');
  await box.answer('yes');
  await box.question();
  await box.answer('merge');
  return box.question();
}

test('merge replaces no ignored file or folder, and works once they are out of the way', async () => {
  const box = testBox({
    config,
    plan: plan(task(1, { files: ['local-file', 'local-link', 'local-empty', 'local-folder/'] })),
    files: { '.gitignore': 'local-*\n' },
    agent: {
      implementer: `work; echo new > local-file; ln -s README.md local-link; echo new > local-empty
        mkdir local-folder; echo new > local-folder/file; git add -f local-*; complete`,
    },
  });
  const own = ['local-file', 'local-link/data', 'local-folder'];
  for (const path of own) box.write(path, 'mine\n');
  mkdirSync(join(box.repo, 'local-empty'));

  expect((await askToMerge(box)).text).toContain('in place of your folder local-empty');
  expect(lstatSync(join(box.repo, 'local-empty')).isDirectory()).toBe(true);
  rmSync(join(box.repo, 'local-empty'), { recursive: true });
  for (const path of own) {
    await box.answer('retry');
    expect((await box.question()).text).toMatch(/local-[\s\S]*Aborting/);
    expect([box.read(path), box.commits()]).toEqual(['mine\n', ['feat: part 1']]);
    rmSync(join(box.repo, path.split('/')[0]), { recursive: true });
  }
  await box.answer('retry');
  await box.expectExit(0, 'run');
  expect([box.read('local-file'), box.commits()]).toEqual(['new\n', []]);
});

test("merge does not put a file in place of a submodule that has the person's files", async () => {
  const box = testBox({ config, agent: { implementer: 'work; git rm -qf lib; echo plain > lib; complete' } });
  addSubmodule(box, 'lib');
  box.write('lib/notes.txt', 'mine\n');
  expect((await askToMerge(box)).text).toContain('in place of your folder lib');
  expect(box.read('lib/notes.txt')).toBe('mine\n');
});

test("a worktree that git has pruned keeps its work, the person's commit, and another's git folder", async () => {
  const box = testBox({
    config: { ...config, setup: ['touch by-setup.txt'] },
    agent: { 'implementer 1 1': 'echo unchecked > unchecked.txt; report blocked' },
  });
  await box.question('--yes');
  const worktree = await box.worktree();
  const gitFolder = gitFolderOf(box, worktree);
  renameSync(worktree, `${worktree}-away`);
  box.git('worktree', 'prune');
  renameSync(`${worktree}-away`, worktree);
  // The person's own worktree gets the git folder that has come free.
  const theirs = join(box.root, 'sample-1');
  box.git('worktree', 'add', '-q', theirs, BRANCH);
  expect(gitFolderOf(box, theirs)).toBe(gitFolder);
  box.write(join(theirs, 'theirs.txt'), 'theirs\n');
  box.git('-C', theirs, 'add', '-A');
  box.git('-C', theirs, 'commit', '-qm', 'By the person');

  await box.answer('retry');
  expect((await box.question()).text).toContain(`is checked out in ${theirs}`);
  expect(box.git('-C', theirs, 'status', '--porcelain', '--branch')).toBe(`## ${BRANCH}`);
  box.git('-C', theirs, 'switch', '-q', '--detach');
  await box.answer('retry');
  await box.expectExit(0, 'run');
  // The agent had exited, so the commit is the person's own.
  expect(filesByCommit(box)).toEqual([['theirs.txt'], ['task-1.txt', 'unchecked.txt']]);
});

test.each([
  ['kill', (id) => `${id}^2`],
  ['instance pause', (id) => id],
])('%s saves a staged version that differs from the file', async (action, stagedIn) => {
  const box = listening();
  const { worktree } = await make(box, 'one');
  box.write(join(worktree, 'README.md'), 'staged\n');
  box.git('-C', worktree, 'add', 'README.md');
  box.write(join(worktree, 'README.md'), 'sample\n');
  const [, id] = /klique\s+recover\s+(\w+)/.exec((await box.expectExit(0, ...action.split(' '), 'one')).stdout);
  expect(box.git('show', `${stagedIn(id)}:README.md`)).toBe('staged');
});

test('kill keeps a worktree that is locked or has commits in an ignored repository, and mends a damaged one', async () => {
  const box = listening({ files: { '.gitignore': 'vendor/\n' } });
  const kill = async (title) => (await box.expectExit(0, 'kill', title)).stdout;
  const [nested, locked, damaged] = [await make(box, 'nested'), await make(box, 'locked'), await make(box, 'damaged')];
  box.git('-C', nested.worktree, 'init', '-q', 'vendor/own');
  box.git('-C', join(nested.worktree, 'vendor/own'), 'commit', '-q', '--allow-empty', '-m', 'Mine');
  box.git('worktree', 'lock', locked.worktree);
  box.write(join(damaged.worktree, 'work.txt'), 'work\n');
  DAMAGE.emptied(join(gitFolderOf(box, damaged.worktree), 'index'));

  expect(await kill('nested')).toMatch(/work\s+of\s+its\s+own/);
  expect(await kill('locked')).toMatch(/is\s+locked/);
  const [, id] = /klique\s+recover\s+(\w+)/.exec(await kill('damaged'));
  expect(box.git('show', `${id}:work.txt`)).toBe('work');
  expect([nested, locked, damaged].map(({ worktree }) => existsSync(worktree))).toEqual([true, true, false]);
});

test('merge leaves the base alone while the person rebases or bisects it', async () => {
  const box = testBox({ config });
  box.write('mine.txt', 'mine\n');
  box.commitAll('Mine');
  const before = box.git('rev-parse', 'main');
  await box.question('--gate', 'auto');
  await box.answer('yes');
  await box.question();
  box.git('-c', 'sequence.editor=echo break >>', 'rebase', '-i', 'HEAD~');
  await box.answer('merge');
  expect((await box.question()).text).toMatch(/rebase of main is under way.*git rebase --continue/s);
  box.git('rebase', '--continue');
  box.git('bisect', 'start');
  await box.answer('retry');
  expect((await box.question()).text).toMatch(/bisect of main is under way.*git bisect reset/s);
  expect(box.git('rev-parse', 'main')).toBe(before);
  box.git('bisect', 'reset');
  await box.answer('retry');
  await box.expectExit(0, 'run');
  expect(box.git('log', '-1', '--format=%s', 'main')).toBe('feat: part 1');
});
