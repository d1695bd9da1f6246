import { existsSync } from 'node:fs';
import type { Git } from '../system/git/git.ts';
import { takeSnapshot } from '../system/git/trees/snapshot.ts';
import { readFrozen } from './frozen.ts';
import { readSetup } from './setup/record.ts';
import { withoutSetup } from './setup/trees.ts';

/** The tree of the work in a worktree, without set-up's files. Null unless it is there and set up. It takes no lock. */
export async function currentTree(git: Git, base: string): Promise<string | null> {
  const setup = existsSync(git.folder) && readSetup(git.folder);
  if (!setup) return null;
  const earlier = readFrozen(git.folder);
  const { whole } = await takeSnapshot(git);
  // While tests run on a mixed tree, the files are not the work.
  const mixed = [readFrozen(git.folder), earlier].find((frozen) => frozen?.standIn);
  return mixed ? mixed.tree : withoutSetup(git, whole, base, setup);
}

interface Work {
  commit: string;
  tree: string;
}

/** An instance's last commit, and its files as they are now. While it is paused, the person may add to its branch. */
export async function workOfInstance(
  checkout: Git,
  instance: { paused: boolean; worktree: string; branch: string },
): Promise<Work | null> {
  const git = checkout.at(instance.worktree);
  const tree = !instance.paused && (await currentTree(git, 'HEAD'));
  return tree ? { commit: await git.idOf('HEAD'), tree } : workOfRef(checkout, `refs/heads/${instance.branch}`);
}

export async function workOfRef(git: Git, ref: string): Promise<Work | null> {
  const commit = await git.resolve(`${ref}^{commit}`);
  return commit ? { commit, tree: await git.treeOf(commit) } : null;
}
