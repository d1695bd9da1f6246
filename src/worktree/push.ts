import { existsSync } from 'node:fs';
import { type Push, prePushCall, pushLargeFiles, pushRef } from '../system/git/remote.ts';
import { requireSuccess } from '../system/runner/failure.ts';
import { withScratch } from './create.ts';
import { findHook, runHook } from './hooks.ts';
import { derive, type Worktree } from './worktree.ts';

/** It pushes from the worktree where that has the branch, so that a pre-push hook sees the files that go out. */
export async function pushBranch(worktree: Worktree, push: Push, hasBranch = true): Promise<void> {
  const isInWorktree = hasBranch && existsSync(worktree.path);
  const git = isInWorktree ? worktree.git : worktree.checkout;
  if (!worktree.sandbox) return pushRef(git, push);
  const hook = await findHook(git, 'pre-push');
  if (hook) {
    const call = await prePushCall(git, push);
    const runIn = (path: string) => runHook(derive(worktree, { path }), hook, 'pre-push.log', call);
    const { result } = await (isInWorktree
      ? runIn(worktree.path)
      : withScratch(worktree, call.commit, ({ folder }) => runIn(folder)));
    requireSuccess(`The pre-push hook, for ${push.remote},`, result);
    await pushLargeFiles(worktree.checkout, push);
  }
  // From the checkout, no file of an agent's has a say in where this goes.
  await pushRef(worktree.checkout, push);
}
