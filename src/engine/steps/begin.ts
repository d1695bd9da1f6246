import { readHead } from '../../system/git/refs/head.ts';
import type { Result } from '../../workflow/events.ts';
import { stopExpectingCommits } from '../../worktree/own-commits.ts';
import { followMove } from '../branches/moved-branch.ts';
import { takeInRemote } from '../delivery/take-in.ts';
import type { TaskOp } from '../loop/op.ts';
import { openWorkspace } from './open-workspace.ts';
import { beginReview } from './review.ts';
import { beginInSlot } from './slot.ts';
import { closedOnBranch } from './tracker-progress.ts';

/** The task builds on its branch as it is now, with any commit that the person has added. */
export async function begin(op: TaskOp): Promise<Result> {
  if (op.run.review) return beginReview(op, op.run.review);
  if (op.task.work.slot) {
    const base = await beginInSlot(op);
    return typeof base === 'string' ? { kind: 'begun', base, closed: closedOnBranch(op) } : base;
  }
  const workspace = await openWorkspace(op);
  const head = await readHead(workspace.git, op.worktree.branch);
  const own = head.tip ?? op.delivery.tip ?? op.run.base.commit;
  if (!head.isOnBranch || !head.tip) await workspace.settle(own);
  stopExpectingCommits(op.worktree);
  // A reviewer's own commits, such as accepted suggestions, are what a fix builds on.
  const { tip: base, taken } = op.task.extra?.kind === 'fix' ? await takeInRemote(op, workspace, own) : { tip: own };
  const placements = await followMove(op, workspace.git, base);
  return { kind: 'begun', base, placements, closed: closedOnBranch(op), taken };
}
