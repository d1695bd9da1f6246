import { foldersIn } from '../../system/folders.ts';
import { Git } from '../../system/git/git.ts';
import { filesBeyond } from '../../system/git/trees/uncommitted.ts';
import { tasksOf } from '../../workflow/delivery/deliveries.ts';
import { freshChecksOf, isInstalled } from '../../workflow/delivery/fresh-check.ts';
import type { JobResult } from '../../workflow/events.ts';
import type { CheckResult } from '../../workflow/state.ts';
import { checkoutGit } from '../../worktree/context.ts';
import type { Op } from '../loop/op.ts';
import { followed, settledTip } from './tip.ts';
import { checkInTrial, checkOn, inTrial } from './trial.ts';

/** Runs the checks on the delivery's tip in a new worktree, which has only the commit and what set-up makes. */
export async function freshCheck(op: Op): Promise<JobResult> {
  const tip = await settledTip(op);
  const moved = await followed(op, tip);
  if (moved) return moved;
  const { checks, lacking } = await inTrial(op, tip, async (trial) => {
    const checks = await checkOn(trial, tip, freshChecksOf(op.run, op.delivery));
    const hasFailed = checks.some(({ passed }) => !passed);
    return { checks, lacking: hasFailed ? await filesBeyond(usedWorktrees(op), trial.worktree, isInstalled) : [] };
  });
  return { kind: 'fresh_checked', checks, lacking, outdated: await outdatedAmong(op, tip, checks, lacking) };
}

function usedWorktrees({ run, worktree, env }: Op): Git[] {
  return foldersIn(run.worktrees)
    .filter((folder) => folder === worktree || /\/slot-\d+$/.test(folder))
    .map((folder) => new Git(folder, env));
}

/** A later task may rightly break an earlier one's check. Its own commit tells that from a file that was left out. */
async function outdatedAmong(
  op: Op,
  tip: string,
  checks: readonly CheckResult[],
  lacking: readonly string[],
): Promise<string[]> {
  const { run, delivery } = op;
  const byCommit = new Map<string, string[]>();
  for (const { command } of checks.filter(({ passed }) => !passed)) {
    const commit = tasksOf(run, delivery).findLast((task) => task.commit && task.checks.includes(command))?.commit;
    if (commit && commit !== tip && !run.settings.verify.includes(command))
      byCommit.set(commit, [...(byCommit.get(commit) ?? []), command]);
  }
  const outdated: string[] = [];
  for (const [commit, commands] of byCommit) {
    // A later task has taken a file out of git, and left it in the worktree.
    const paths = lacking.map((path) => `:(literal)${path}`);
    if (paths.length > 0 && (await checkoutGit(op).run(['ls-tree', '--name-only', commit, '--', ...paths]))) continue;
    for (const { command, passed } of await checkInTrial(op, commit, commands)) if (passed) outdated.push(command);
  }
  return outdated;
}
