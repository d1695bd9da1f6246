import { existsSync } from 'node:fs';
import { type Commit, readCommit } from '../../system/git/commits/log.ts';
import { taskLabel, trailerValues } from '../../system/git/commits/trailers.ts';
import { deleteRef, detachHead, moveBranch } from '../../system/git/refs/refs.ts';
import { pinObjects } from '../../system/git/refs/saved.ts';
import { baseOf } from '../../workflow/queries.ts';
import { derive, type Worktree, withLease } from '../../worktree/worktree.ts';
import { BranchMoved, followMove } from '../branches/moved-branch.ts';
import { claimBranch, readyBranch } from '../branches/ready-branch.ts';
import { baseOfTask, lockPathOf, type Op, placeInRun, type TaskOp, taskTag } from '../loop/op.ts';
import { type Clash, makeBase } from './base.ts';
import { repeatSetup } from './checks/repeat-setup.ts';
import { openWorkspace } from './open-workspace.ts';

/** A task that runs beside others has a slot's worktree and a branch of its own. The delivery's branch only moves up to it. */

/** Returns the task's base. */
export async function beginInSlot(op: TaskOp): Promise<string | Clash> {
  const { run, delivery } = op;
  const git = op.worktree.checkout;
  if (delivery.tip === null) await readyBranch(ofDelivery(op));
  const tip = delivery.tip ?? (await git.tipOf(delivery.branch)) ?? baseOf(run, delivery).commit;
  const base = await makeBase(op, git, tip, op.task.work.on);
  if (typeof base !== 'string') return base;
  if (base !== tip) await pinObjects(git, taskTag(op), [base]);
  const tree = await git.treeOf(base);
  const workspace = await openWorkspace(op);
  await workspace.place(base, tree, null);
  await repeatSetup(op, workspace, base, tree);
  return base;
}

export async function freeSlot(op: TaskOp): Promise<void> {
  const git = op.worktree.git;
  await detachHead(git);
  await deleteRef(git, `refs/heads/${op.worktree.branch}`);
}

/** The task's commit, if an earlier try has put it on the delivery's branch. */
export async function landedCommit(op: TaskOp): Promise<Commit | null> {
  const tip = await readCommit(op.worktree.checkout, `refs/heads/${op.delivery.branch}`);
  const label = taskLabel({ ...op.task, plan: op.run.name });
  return tip?.parents === op.task.work.base && trailerValues(tip.message, 'Task').includes(label) ? tip : null;
}

/** Undoes the commit of a task that was sent back or taken out just as that commit landed. */
export async function takeOffBranch(op: TaskOp): Promise<void> {
  const landed = await landedCommit(op);
  if (landed) await moveDelivery(op, landed.commit, landed.parents);
}

/** Throws when the person has moved the delivery's branch, so that the task is replayed first. */
export async function requireAtBase(op: TaskOp): Promise<void> {
  const git = op.worktree.checkout;
  const ref = `refs/heads/${op.delivery.branch}`;
  const { tip: known, pushed } = op.delivery;
  let tip = await git.resolve(ref);
  // It may have been deleted, or so far be only on the remote.
  if (!tip || (tip !== known && known === pushed)) await readyBranch(ofDelivery(op));
  if (tip !== baseOfTask(op)) tip = await git.resolve(ref);
  if (tip && tip !== baseOfTask(op)) throw new BranchMoved(tip, await followMove(op, git, tip));
}

/** Moves the delivery's branch, with its worktree if it has one. `op` need not be in that worktree. */
export async function moveDelivery(op: Op, from: string, to: string): Promise<void> {
  const own = ofDelivery(op);
  const { path, branch, checkout } = own.worktree;
  const move = async (worktree: Worktree) => (await openWorkspace({ ...own, worktree })).moveTo(from, to);
  if (!existsSync(path)) {
    await claimBranch(own);
    await moveBranch(checkout, branch, to, from, 'klique');
  } else if (path === op.worktree.path) await move(own.worktree);
  else await withLease(lockPathOf(op.home, op.run.id, path), own.worktree, move);
}

/** The op as it would be in the delivery's own worktree, whose lease it may not hold. */
function ofDelivery(op: Op): Op {
  const { worktree, branch } = op.delivery;
  return { ...op, task: null, worktree: derive(op.worktree, placeInRun(op.run, worktree, branch)) };
}
