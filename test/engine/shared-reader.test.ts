import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SharedReader } from '../../src/engine/shared-git/reader.ts';
import { readConfig } from '../../src/system/git/config/shared-settings.ts';
import { Git } from '../../src/system/git/git.ts';
import { readRefs } from '../../src/system/git/refs/shared-refs.ts';
import { testBox } from '../support/box.ts';

function setUp() {
  const box = testBox();
  box.git('commit', '--allow-empty', '-qm', 'Second');
  const [git, reader] = [new Git(box.repo, box.env), new SharedReader()];
  return { box, git, read: (isIdle) => reader.read(git, join(box.repo, '.git'), isIdle) };
}

test('whatever git changes while nobody is at work is seen at the next reading', async () => {
  const { box, git, read } = setUp();
  const other = join(box.root, 'other');
  box.write('more.config', '[user]\n  name = Another\n');
  for (const args of [
    ['branch', 'deep/er/branch'],
    ['branch', '-f', 'deep/er/branch', 'HEAD~'],
    ['tag', 'v1'],
    ['pack-refs', '--all'],
    ['tag', '-d', 'v1'],
    ['worktree', 'add', '-q', other, 'deep/er/branch'],
    ['-C', other, 'checkout', '-q', '--detach'],
    ['checkout', '-q', 'deep/er/branch'],
    ['config', 'core.editor', 'vi'],
    ['config', '--global', 'core.pager', 'cat'],
    ['config', 'include.path', '../more.config'],
    ['config', '--file', 'more.config', 'user.name', 'A third'],
    ['stash', '--include-untracked'],
    ['stash', 'drop'],
  ]) {
    await read(true);
    await read(true);
    box.git(...args);
    expect(await read(true), args.join(' ')).toEqual({ config: await readConfig(git), refs: await readRefs(git) });
  }
});

test('after project code has run, a ref that was overwritten by hand is seen too', async () => {
  const { box, read } = setUp();
  const first = box.git('rev-parse', 'HEAD~');
  await read(true);
  writeFileSync(join(box.repo, '.git/refs/heads/main'), `${first}\n`);
  expect((await read(false)).refs.refs['refs/heads/main'].object).toBe(first);
});

test('an answer about a name that can move is not kept', async () => {
  const { box, git } = setUp();
  const before = await git.treeOf('HEAD');
  box.write('new.txt', 'new\n');
  box.commitAll('Third');
  expect(await git.treeOf('HEAD')).not.toBe(before);
});
