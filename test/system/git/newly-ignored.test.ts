import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Git } from '../../../src/system/git/git.ts';
import { withoutNewlyIgnored } from '../../../src/system/git/trees/newly-ignored.ts';
import { testBox } from '../../support/box.ts';

test('a replay leaves out just the new files that only the new base ignores', async () => {
  const box = testBox({ files: { '.gitignore': '*.dat\n', 'build/tracked.js': 'old\n' } });
  const treeWith = (files) => {
    for (const [path, text] of Object.entries(files)) box.write(path, text);
    box.git('add', '--force', '--', ...Object.keys(files));
    return box.git('write-tree');
  };
  const rules = { '.gitignore': '*.dat\nbuild/\n', 'web/.gitignore': '*.log\n!kept.log\n' };
  const base = treeWith(rules);
  box.git('reset', '-q', '--hard');
  const made = ['build/é.js', 'build/tracked.js', 'forced.dat', 'top.log', 'web/a.log', 'web/kept.log'];
  const oldTree = treeWith(Object.fromEntries(made.map((path) => [path, 'new\n'])));
  const merged = treeWith(rules);
  const slot = join(box.repo, '../slot');
  box.git('worktree', 'add', '-q', '--detach', slot);

  const { tree, ignored } = await withoutNewlyIgnored(new Git(slot, box.env), base, oldTree, merged);
  expect(ignored).toEqual(['build/é.js', 'web/a.log']);
  expect(box.git('diff', '--name-only', base, tree)).toBe('build/tracked.js\nforced.dat\ntop.log\nweb/kept.log');
});
