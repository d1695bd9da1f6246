import { closeSync, existsSync } from 'node:fs';
import { readTip, type Tip } from '../../system/git/commits/tip.ts';
import { taskLabel, trailerValues } from '../../system/git/commits/trailers.ts';
import type { Git } from '../../system/git/git.ts';
import { holdObjects } from '../../system/git/saved.ts';
import { baseOf } from '../../workflow/queries.ts';
import type { ParentWork } from '../../workflow/state.ts';
import { checkoutGit, takeLock, worktreeGit } from '../../worktree/context.ts';
import { BranchMoved, followMove } from '../branches/moved-branch.ts';
import { baseOfTask, lockPathOf, type Op, type TaskOp, taskTag } from '../loop/op.ts';
import { setUpAgain } from './repeat-setup.ts';
import { Workspace } from './workspace.ts';
import { claimBranch, readyBranch } from './worktree.ts';

/** A task that runs beside others has a slot's worktree and a branch of its own. The delivery's branch only moves up to it. */

/** Returns the task's base. */
export async function beginInSlot(op: TaskOp): Promise<string> {
  const { run, delivery } = op;
  const git = checkoutGit(op);
  if (delivery.tip === null) await readyBranch(ofDelivery(op), git);
  const tip = delivery.tip ?? (await git.resolve(`refs/heads/${delivery.branch}`)) ?? baseOf(run, delivery).commit;
  const { on } = op.task.work;
  const base = on ? await commitOf(git, on) : tip;
  if (on) await holdObjects(git, taskTag(op), [base]);
  const tree = on?.tree ?? (await git.run(['rev-parse', `${base}^{tree}`]));
  const workspace = await Workspace.open(op);
  await workspace.place(base, tree, null);
  await setUpAgain(op, workspace, base, tree);
  return base;
}

/** It has no trailer, so it can never pass for a finished task. */
export function commitOf(git: Git, { base, tree }: Pick<ParentWork, 'base' | 'tree'>): Promise<string> {
  return git.run(['commit-tree', '--no-gpg-sign', '-p', base, tree], {
    input: 'The work of a task that is still in review',
  });
}

export async function freeSlot(op: TaskOp): Promise<void> {
  const git = worktreeGit(op).holding(op);
  await git.run(['update-ref', '--no-deref', 'HEAD', 'HEAD']);
  await git.run(['update-ref', '-d', `refs/heads/${op.branch}`]);
}

/** The task's commit, if an earlier try has put it on the delivery's branch. */
export async function landedCommit(op: TaskOp): Promise<Tip | null> {
  const tip = await readTip(checkoutGit(op), op.delivery.branch);
  const label = taskLabel({ ...op.task, plan: op.run.name });
  return tip?.parents === op.task.work.base && trailerValues(tip.message, 'Task').includes(label) ? tip : null;
}

/** For a task that was sent back or taken out just as its commit landed. */
export async function takeOffBranch(op: TaskOp): Promise<void> {
  const landed = await landedCommit(op);
  if (landed) await moveDelivery(op, landed.commit, landed.parents);
}

/** Throws when the person has moved the delivery's branch, so that the task is replayed first. */
export async function requireAtBase(op: TaskOp): Promise<void> {
  const git = checkoutGit(op);
  const ref = `refs/heads/${op.delivery.branch}`;
  const { tip: known, pushed } = op.delivery;
  let tip = await git.resolve(ref);
  // It may have been deleted, or so far be only on the remote.
  if (!tip || (tip !== known && known === pushed)) await readyBranch(ofDelivery(op), git);
  if (tip !== baseOfTask(op)) tip = await git.resolve(ref);
  if (tip && tip !== baseOfTask(op)) throw new BranchMoved(tip, await followMove(op, git, tip));
}

/** Moves the delivery's branch, with its worktree if it has one. `op` need not be in that worktree. */
export async function moveDelivery(op: Op, from: string, to: string): Promise<void> {
  const own = ofDelivery(op);
  if (!existsSync(own.worktree)) {
    await claimBranch(own, checkoutGit(op));
    await checkoutGit(op).run(['update-ref', '-m', 'klique', `refs/heads/${own.branch}`, to, from]);
    return;
  }
  const isHeld = op.worktree === own.worktree;
  const lock = isHeld
    ? op.lock
    : await takeLock(lockPathOf(op.home, op.run, own.worktree), op.timeoutMs, op.abort, op.note);
  try {
    await (await Workspace.open(isHeld ? own : { ...own, lock, shell: undefined })).moveTo(from, to);
  } finally {
    if (!isHeld) closeSync(lock);
  }
}

function ofDelivery(op: Op): Op {
  const { worktree, branch } = op.delivery;
  return { ...op, task: null, worktree, branch };
}
