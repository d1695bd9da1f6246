import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkedTree, writeLanding } from '../../src/engine/steps/landing.ts';
import { Git } from '../../src/system/git/git.ts';
import { testBox } from '../support/box.ts';

test("a commit's checked tree lacks its marks, and has what a restack has put under it", async () => {
  const box = testBox({ files: { 'todo.md': 'open\n' } });
  const task = { home: box.home, run: { id: 'run' }, key: 't1' };
  const treeWith = (path, text) => {
    box.write(path, text);
    box.git('add', '-A');
    return box.git('write-tree');
  };
  box.git('checkout', '-qb', 'work');
  const [checked, landed] = [treeWith('work.txt', 'work\n'), treeWith('todo.md', 'done\n')];
  box.commitAll(`Work\n\nKlique-Tree: ${checked}`);
  mkdirSync(box.home.run('run', 't1'), { recursive: true });
  writeLanding(task, { checked, landed });
  const worktree = join(box.root, 'worktree');
  box.git('worktree', 'add', '-q', '--detach', worktree);
  const treeNow = () => checkedTree(task, new Git(worktree, box.env), box.git('rev-parse', 'work'));
  expect(await treeNow()).toBe(checked);

  box.git('checkout', '-q', 'main');
  box.write('theirs.txt', 'theirs\n');
  box.commitAll('Theirs');
  box.git('rebase', '-q', 'main', 'work');
  expect(box.git('diff', '--name-status', 'main', await treeNow())).toBe('A\twork.txt');
});
