import { existsSync } from 'node:fs';
import { readHead } from '../../system/git/head.ts';
import { unpinTree } from '../../system/git/saved.ts';
import type { Result } from '../../workflow/events.ts';
import { checkoutGit, worktreeGit } from '../../worktree/context.ts';
import { lacksCommit } from '../branches/lost-commit.ts';
import { followMove, stopExpectingCommits } from '../branches/moved-branch.ts';
import { takeInRemote } from '../delivery/push.ts';
import { type TaskOp, taskTag } from '../loop/op.ts';
import { stopAgent } from './agent/stop-agent.ts';
import { forgetCheckout } from './agent/stray-work.ts';
import { beginInSlot, freeSlot, takeOffBranch } from './slot.ts';
import { closedOnBranch } from './tracker-progress.ts';
import { Workspace } from './workspace.ts';

/** The ops at the two ends of a task's life, other than its commit. */

/** The task builds on its branch as it is now, with any commit that the person has added. */
export async function begin(op: TaskOp): Promise<Result> {
  if (op.task.work.slot) return { kind: 'begun', base: await beginInSlot(op), closed: closedOnBranch(op) };
  const workspace = await Workspace.open(op);
  const head = await readHead(workspace.git, op.branch);
  let base = head.tip ?? op.delivery.tip ?? op.run.base.commit;
  if (!head.isOnBranch || !head.tip) await workspace.settle(base);
  stopExpectingCommits(op);
  // A reviewer's own commits, such as accepted suggestions, are what a fix builds on.
  if (op.task.extra?.kind === 'fix') base = await takeInRemote(op, workspace, base);
  return { kind: 'begun', base, placements: await followMove(op, workspace.git, base), closed: closedOnBranch(op) };
}

export async function discard(op: TaskOp): Promise<Result> {
  const { base, slot } = op.task.work;
  if (base && (await lacksCommit(checkoutGit(op), base))) {
    // Without its base the work can be neither saved nor undone, and the person must still be able to give it up.
    await stopAgent(op);
    await Promise.all([op.session.kill(), unpinTree(checkoutGit(op), taskTag(op))]);
    op.note(`Task ${op.task.address}: the repository no longer has its base, so ${op.worktree} is left as it is.`);
  } else if (base) {
    const workspace = await Workspace.open(op);
    if (slot) await takeOffBranch(op);
    await workspace.rollBack(base, await workspace.git.run(['rev-parse', `${base}^{tree}`]), 'its work');
    await leave(op);
  } else if (slot) {
    await unpinTree(checkoutGit(op), taskTag(op));
  }
  return { kind: 'discarded' };
}

/** After `stop`. The work stays in the worktree, the branch is left with no unchecked commit, and the pane goes. */
export async function halt(op: TaskOp): Promise<Result> {
  const { base, worktree, step } = op.task.work;
  await stopAgent(op);
  await op.session.kill();
  if (base && existsSync(worktree)) {
    const workspace = await Workspace.open(op);
    // The task's own commit may just have landed.
    if (step.kind !== 'commit') await workspace.settle(base);
  }
  return { kind: 'halted' };
}

/** Clears away what only a task under way needs. */
export async function leave(op: TaskOp): Promise<void> {
  forgetCheckout(op);
  await Promise.all([op.session.kill(), unpinTree(worktreeGit(op), taskTag(op)), op.task.work.slot && freeSlot(op)]);
}
