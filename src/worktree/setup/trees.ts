/** Tells set-up's files from a task's. */

import { changedPaths, changesBetween } from '../../system/git/diff/diff.ts';
import type { Git } from '../../system/git/git.ts';
import { editTree } from '../../system/git/trees/private-index.ts';
import type { SetupRecord } from './record.ts';

/** The task's share of a snapshot: each path that only set-up changed is as the base has it. */
export async function withoutSetup(git: Git, whole: string, base: string, setup: SetupRecord): Promise<string> {
  const bySetup = await changesBetween(git, setup.before, setup.after);
  if (bySetup.length === 0) return whole;
  const [byTask, byEarlierTasks] = await Promise.all([
    changedPaths(git, setup.after, whole),
    changedPaths(git, setup.before, base),
  ]);
  const untouched = bySetup.filter(({ path }) => !byTask.has(path) && !byEarlierTasks.has(path));
  return editTree(
    git,
    whole,
    untouched.map(({ path, before }) => ({ path, ...before })),
  );
}

/** The inverse of `withoutSetup`: what the worktree holds when it has this tree and has been set up. */
export async function withSetup(git: Git, tree: string, setup: SetupRecord): Promise<string> {
  const [bySetup, since] = await Promise.all([
    changesBetween(git, setup.before, setup.after),
    changedPaths(git, setup.before, tree),
  ]);
  return editTree(
    git,
    tree,
    bySetup.filter(({ path }) => !since.has(path)).map(({ path, after }) => ({ path, ...after })),
  );
}
