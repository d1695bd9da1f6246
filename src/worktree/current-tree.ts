import { existsSync } from 'node:fs';
import type { Git } from '../system/git/git.ts';
import { findUnfinished } from '../system/git/refs/head.ts';
import { takeSnapshot } from '../system/git/trees/snapshot.ts';
import { dirtySubmodules } from '../system/git/worktrees/submodules.ts';
import { readFrozen } from './frozen.ts';
import { readSetup } from './setup/record.ts';
import { withoutSetup } from './setup/trees.ts';

/** The tree of the work in a worktree, without set-up's files. Null unless it is there and set up. It takes no lock. */
export async function currentTree(git: Git, base: string): Promise<string | null> {
  return (await readFiles(git, base))?.tree ?? null;
}

async function readFiles(git: Git, base: string) {
  const setup = existsSync(git.folder) && readSetup(git.folder);
  if (!setup) return null;
  const earlier = readFrozen(git.folder);
  const { whole, nested } = await takeSnapshot(git);
  // While tests run on a mixed tree, the files are not the work.
  const mixed = [readFrozen(git.folder), earlier].find((frozen) => frozen?.standIn);
  return { tree: mixed ? mixed.tree : await withoutSetup(git, whole, base, setup), nested, setup };
}

interface Work {
  commit: string;
  tree: string;
  /** Why the tree is not all of the work, each with its cure. */
  gaps: string[];
}

/** An instance's last commit, and its files as they are now. While it is paused, the person may add to its branch. */
export async function workOfInstance(
  checkout: Git,
  instance: { paused: boolean; worktree: string; branch: string },
): Promise<Work | null> {
  const git = checkout.at(instance.worktree);
  const files = !instance.paused && (await readFiles(git, 'HEAD'));
  if (!files) return workOfRef(checkout, `refs/heads/${instance.branch}`);
  const { tree, nested, setup } = files;
  const unfinished = await findUnfinished(git);
  const gaps = [
    ...(unfinished ? [`It is in the middle of a git ${unfinished}. Resolve and finish that, or abort it.`] : []),
    ...nested
      .filter((path) => !setup.nested.includes(path))
      .map((path) => `${path} is a git repository of its own. Remove ${path}/.git, or have git ignore the folder.`),
    ...(await dirtySubmodules(git))
      .filter((path) => !setup.dirty.includes(path))
      .map((path) => `The submodule ${path} has uncommitted changes. Commit and push them there, or undo them.`),
  ];
  return { commit: await git.idOf('HEAD'), tree, gaps };
}

export async function workOfRef(git: Git, ref: string): Promise<Work | null> {
  const commit = await git.resolve(`${ref}^{commit}`);
  return commit ? { commit, tree: await git.treeOf(commit), gaps: [] } : null;
}
