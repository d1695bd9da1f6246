/** Every worktree of klique's is made here, in the steps that `git worktree add` would take at once. */

import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Mutex } from 'async-mutex';
import { requireFilters } from '../system/git/filters/guard.ts';
import { shareFilterState } from '../system/git/filters/state.ts';
import type { Git } from '../system/git/git.ts';
import { gitFolderOf, scratchFolderOf } from '../system/git/trees/private-index.ts';
import type { StartPoint } from '../system/git/worktrees/commands.ts';
import { addEmptyWorktree, checkOutFiles, removeWorktree } from '../system/git/worktrees/commands.ts';
import { requireRepository } from '../system/git/worktrees/links.ts';
import { markSandboxed } from '../system/git/worktrees/sandboxed.ts';
import { requireSuccess } from '../system/runner/failure.ts';
import { findHook, runHook } from './hooks.ts';
import type { Worktree } from './worktree.ts';

/** Ends the name of a worktree that is made for one merge, replay or round of checks. */
export const SCRATCH_SUFFIX = '-scratch';

/** By repository. git reads every worktree's folder when it adds one, and fails on one that is half made. */
const registering = new Map<string, Mutex>();

/** A worktree on no branch, for which no hook runs. */
export async function addDetachedWorktree(worktree: Worktree, path: string, commit: string): Promise<void> {
  await registerWorktree(worktree, path, { commit });
  await fillWorktree(worktree, path);
}

/** Makes a worktree with no files yet. It runs no hook and no filter, so it holds up no other. */
export async function registerWorktree(
  { repo, checkout, sandbox }: Worktree,
  path: string,
  at: StartPoint,
): Promise<void> {
  const common = requireRepository(repo);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const mutex = registering.get(common) ?? new Mutex();
  registering.set(common, mutex);
  await mutex.runExclusive(() => addEmptyWorktree(checkout, path, at));
  // Its files may come from a commit of an agent's.
  if (sandbox) markSandboxed(path);
}

export async function fillWorktree(worktree: Worktree, path: string): Promise<void> {
  await shareFilterState(worktree.checkout, gitFolderOf(path));
  const git = worktree.checkout.at(path);
  // This records the filters that the files are about to pass through.
  await requireFilters(git);
  // Checks in a scratch worktree stand for a clone, which has the files that the person's sparse checkout leaves out.
  const patterns = join(gitFolderOf(path), 'info', 'sparse-checkout');
  if (worktree.path.endsWith(SCRATCH_SUFFIX) && existsSync(patterns)) writeFileSync(patterns, '/*\n');
  await checkOutFiles(git);
}

/** Runs the hook as git does for a new worktree: once, from the checkout, with zeros in place of the earlier commit. */
export async function runPostCheckout(worktree: Worktree): Promise<void> {
  const hook = await findHook(worktree.checkout, 'post-checkout');
  const started = join(scratchFolderOf(worktree.path), 'post-checkout-started');
  if (!hook || existsSync(started)) return;
  const head = await worktree.git.idOf('HEAD');
  writeFileSync(started, '');
  const { result } = await runHook(worktree, hook, 'post-checkout.log', { args: ['0'.repeat(head.length), head, '1'] });
  requireSuccess('The post-checkout hook', result);
}

/** Makes a worktree beside this one for `use`, so that a conflict or a crash in a merge touches nobody's files. */
export async function withScratch<T>(worktree: Worktree, commit: string, use: (scratch: Git) => Promise<T>) {
  const path = worktree.path + SCRATCH_SUFFIX;
  await removeWorktree(worktree.checkout, path);
  try {
    await addDetachedWorktree(worktree, path, commit);
    return await use(worktree.checkout.at(path));
  } finally {
    await removeWorktree(worktree.checkout, path);
  }
}
