import { existsSync } from 'node:fs';
import { unpinTree } from '../../system/git/refs/saved.ts';
import type { Result } from '../../workflow/events.ts';
import { lacksCommit } from '../branches/lost-commit.ts';
import { type TaskOp, taskTag } from '../loop/op.ts';
import { stopAgent } from './agent/stop-agent.ts';
import { forgetCheckout } from './agent/stray-work.ts';
import { openWorkspace } from './open-workspace.ts';
import { clearReview } from './review.ts';
import { freeSlot, takeOffBranch } from './slot.ts';

/** The ways in which a task stops being under way, other than by its commit. */

export async function discard(op: TaskOp): Promise<Result> {
  if (op.run.review) return clearReview(op);
  const { base, slot } = op.task.work;
  if (base && (await lacksCommit(op.worktree.checkout, base))) {
    // Without its base the work can be neither saved nor undone, and the person must still be able to give it up.
    await stopAgent(op);
    await Promise.all([op.agent.host.kill(), unpinTree(op.worktree.checkout, taskTag(op))]);
    op.note(`Task ${op.task.address}: the repository no longer has its base, so ${op.worktree.path} is left as it is.`);
  } else if (base) {
    const workspace = await openWorkspace(op);
    if (slot) await takeOffBranch(op);
    await workspace.rollBack(base, await workspace.git.treeOf(base), 'its work');
    await releaseTask(op);
  } else if (slot) {
    await unpinTree(op.worktree.checkout, taskTag(op));
  }
  return { kind: 'discarded' };
}

/** Carries out `stop`. The work stays in the worktree, the branch is left with no unchecked commit, and the pane goes. */
export async function halt(op: TaskOp): Promise<Result> {
  const { base, worktree, step } = op.task.work;
  await stopAgent(op);
  await op.agent.host.kill();
  if (base && existsSync(worktree) && !op.run.review) {
    const workspace = await openWorkspace(op);
    // The task's own commit may just have landed.
    if (step.kind !== 'commit') await workspace.settle(base);
  }
  return { kind: 'halted' };
}

/** Clears away what only a task under way needs. */
export async function releaseTask(op: TaskOp): Promise<void> {
  forgetCheckout(op);
  await Promise.all([op.agent.host.kill(), unpinTree(op.worktree.git, taskTag(op)), op.task.work.slot && freeSlot(op)]);
}
