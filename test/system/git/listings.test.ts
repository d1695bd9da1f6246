import { expect, test } from 'vitest';
import { Git } from '../../../src/system/git/git.ts';
import { unmergedBranches } from '../../../src/system/git/refs/refs.ts';
import { filesBeyond } from '../../../src/system/git/trees/uncommitted.ts';
import { testBox } from '../../support/box.ts';
import { folderWith } from '../../support/folder-with.ts';

test('an unmerged branch is listed by its whole name, though that holds a space which git allows', async () => {
  const box = testBox();
  box.git('checkout', '-qb', 'klique/新\u3000計画');
  box.git('commit', '-q', '--allow-empty', '-m', 'Begin');
  expect(await unmergedBranches(new Git(box.repo, box.env), 'main', ['refs/heads'])).toEqual([
    { ref: 'refs/heads/klique/新\u3000計画', message: 'Begin' },
  ]);
});

test('coverage reports are not among the files that a fresh worktree lacks, but source of that name is', async () => {
  const box = testBox();
  const reports = ['coverage/lcov.info', 'api/htmlcov/index.html', '.nyc_output/out.json'];
  for (const path of [...reports, 'lib/coverage/index.js']) box.write(path, 'text');
  expect(await filesBeyond([new Git(box.repo, box.env)], folderWith({}), () => false)).toEqual([
    'lib/coverage/index.js',
  ]);
});
