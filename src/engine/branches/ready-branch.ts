import { existsSync } from 'node:fs';
import { detachHead, moveBranch } from '../../system/git/refs/refs.ts';
import { forgetWorktree } from '../../system/git/worktrees/commands.ts';
import { repairBranch } from '../../system/git/worktrees/damage.ts';
import { findGitFolder, isLinked, link, requireRepository } from '../../system/git/worktrees/links.ts';
import { baseOf } from '../../workflow/queries.ts';
import type { RunWorktree } from '../loop/op.ts';
import { claimForRun, requireFree } from './claims.ts';
import { lacksCommit, lostCommitError } from './lost-commit.ts';

/** Sees that no other worktree has the branch. An earlier run's keeps its files and lets go of it. */
export async function claimBranch(op: RunWorktree): Promise<void> {
  const { checkout } = op.worktree;
  claimForRun(op.home, op.run, op.delivery.branch);
  for (const path of await requireFree(checkout, op.home, op.worktree.branch, op.otherRuns(), 'Then retry.')) {
    if (!existsSync(path)) {
      await forgetWorktree(checkout, path);
      continue;
    }
    // Its link to the repository is broken if the checkout has been moved.
    const gitFolder = !isLinked(path) && findGitFolder(requireRepository(op.run.repo), path);
    if (gitFolder) link(path, gitFolder);
    await detachHead(checkout.at(path));
  }
}

export async function readyBranch(op: RunWorktree): Promise<void> {
  const { run, delivery } = op;
  const { checkout, branch } = op.worktree;
  await claimBranch(op);
  const start = (op.task?.work.slot && op.task.work.base) || (delivery.tip ?? baseOf(run, delivery).commit);
  await repairBranch(checkout, branch, start);
  const tip = await checkout.tipOf(branch);
  if (!tip && (await lacksCommit(checkout, start))) throw lostCommitError(run, start);
  const isFromRemote =
    delivery.tip === delivery.pushed && !run.tasks.some((task) => task.delivery === delivery.id && task.completed_at);
  // A branch that is left from work long merged moves up to the base, and one that lags moves up to the remote's.
  if (!tip || ((delivery.tip === null || isFromRemote) && (await checkout.isAncestor(tip, start)))) {
    await moveBranch(checkout, branch, start, tip, 'klique: start of the work');
  }
}
