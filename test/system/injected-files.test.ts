import { existsSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Git } from '../../src/system/git/git.ts';
import { takeSnapshot } from '../../src/system/git/trees/snapshot.ts';
import { injectFiles, restoreInjected } from '../../src/system/injected-files.ts';
import { testBox } from '../support/box.ts';

test("lent files are in no snapshot, and the worktree's own come back", async () => {
  const box = testBox({ files: { 'tracked.json': 'own\n' } });
  const worktree = join(box.root, 'worktree');
  box.git('worktree', 'add', '-q', worktree);
  symlinkSync(join(box.repo, 'README.md'), join(worktree, 'link.json'));
  const files = { 'tracked.json': 'lent', 'link.json': 'lent', 'new/deep/file': 'lent' };
  // The second finds the first's, as after a crash.
  injectFiles(worktree, files);
  injectFiles(worktree, files);
  expect([box.read(join(worktree, 'tracked.json')), box.read('README.md')]).toEqual(['lent', 'sample\n']);
  expect((await takeSnapshot(new Git(worktree, box.env))).whole).toBe(box.git('rev-parse', 'HEAD^{tree}'));

  restoreInjected(worktree);
  expect(box.git('-C', worktree, 'status', '--porcelain')).toBe('?? link.json');
  expect(readlinkSync(join(worktree, 'link.json'))).toBe(join(box.repo, 'README.md'));
  expect(existsSync(join(worktree, 'new'))).toBe(false);
  box.write(join(worktree, 'tracked.json'), 'edited\n');
  restoreInjected(worktree);
  expect(box.read(join(worktree, 'tracked.json'))).toBe('edited\n');
});
