import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { foldersIn } from '../../system/folders.ts';
import { repairBranch } from '../../system/git/damage.ts';
import type { Git } from '../../system/git/git.ts';
import { findGitFolder, isLinked, link, requireRepository } from '../../system/git/git-folders.ts';
import { baseOf } from '../../workflow/queries.ts';
import type { SetUp } from '../../worktree/setup/setup.ts';
import { claimForRun, requireFree } from '../branches/claims.ts';
import { lacksCommit, lostCommitError } from '../branches/lost-commit.ts';
import { type Op, whileSettingUp } from '../loop/op.ts';

export function setUpOf(op: Op): SetUp {
  const { id, settings, approved } = op.run;
  return {
    commands: settings.setup.filter((command) => approved.includes(command)),
    pin: `${id}/setup-${basename(op.worktree)}`,
    base: op.task?.work.base ?? op.delivery.tip,
    tree: op.task?.work.snapshot?.tree,
    siblings: () => foldersIn(op.run.worktrees).filter((folder) => folder !== op.worktree),
    around: (act) => (settings.setup.length > 0 ? whileSettingUp(op, act) : act()),
    readyBranch: (checkout) => readyBranch(op, checkout),
  };
}

/** Sees that no other worktree has the branch. An earlier run's keeps its files and lets go of it. */
export async function claimBranch(op: Op, checkout: Git): Promise<void> {
  claimForRun(op.home, op.run, op.delivery.branch);
  for (const path of await requireFree(checkout, op.home, op.branch, op.otherRuns(), 'Then retry.')) {
    if (!existsSync(path)) {
      await checkout.attempt(['worktree', 'remove', '--force', path]);
      continue;
    }
    // Its link to the repository is broken if the checkout has been moved.
    const gitFolder = !isLinked(path) && findGitFolder(requireRepository(op.repo), path);
    if (gitFolder) link(path, gitFolder);
    await checkout.at(path).run(['update-ref', '--no-deref', 'HEAD', 'HEAD']);
  }
}

export async function readyBranch(op: Op, checkout: Git): Promise<void> {
  const { run, delivery, branch } = op;
  await claimBranch(op, checkout);
  const start = (op.task?.work.slot && op.task.work.base) || (delivery.tip ?? baseOf(run, delivery).commit);
  await repairBranch(checkout, branch, start);
  const tip = await checkout.resolve(`refs/heads/${branch}`);
  if (!tip && (await lacksCommit(checkout, start))) throw lostCommitError(run, start);
  const isFromRemote =
    delivery.tip === delivery.pushed && !run.tasks.some((task) => task.delivery === delivery.id && task.completed_at);
  // A branch that is left from work long merged moves up to the base, and one that lags moves up to the remote's.
  if (!tip || ((delivery.tip === null || isFromRemote) && (await checkout.isAncestor(tip, start)))) {
    await checkout.run(['update-ref', '-m', 'klique: start of the work', `refs/heads/${branch}`, start, tip ?? '']);
  }
}
