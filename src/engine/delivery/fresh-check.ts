import { foldersIn } from '../../system/folders.ts';
import type { Git } from '../../system/git/git.ts';
import { listTree } from '../../system/git/trees/objects.ts';
import { filesBeyond } from '../../system/git/trees/uncommitted.ts';
import { tasksOf } from '../../workflow/delivery/deliveries.ts';
import { freshChecksOf, isInstalled } from '../../workflow/delivery/fresh-check-due.ts';
import type { JobResult } from '../../workflow/events.ts';
import type { CheckResult } from '../../workflow/state.ts';
import type { Op } from '../loop/op.ts';
import { checkInFreshWorktree, checkOn } from './fresh-worktree.ts';
import { resultIfMoved, settledTip } from './tip.ts';

/** Runs the checks on the delivery's tip in a new worktree, which has only the commit and what set-up makes. */
export async function freshCheck(op: Op): Promise<JobResult> {
  const tip = await settledTip(op);
  const moved = await resultIfMoved(op, tip);
  if (moved) return moved;
  const commands = freshChecksOf(op.run, op.delivery);
  if (!op.run.settings.clean_check) {
    const checks = await checkOn(op, tip, commands);
    return { kind: 'fresh_checked', checks, lacking: [], outdated: [], isInPlace: true };
  }
  let lacking: string[] = [];
  const checks = await checkInFreshWorktree(op, tip, commands, async (path) => {
    lacking = await filesBeyond(usedWorktrees(op), path, isInstalled);
  });
  return { kind: 'fresh_checked', checks, lacking, outdated: await outdatedAmong(op, tip, checks, lacking) };
}

function usedWorktrees({ run, worktree }: Op): Git[] {
  return foldersIn(run.worktrees)
    .filter((folder) => folder === worktree.path || /\/slot-\d+$/.test(folder))
    .map((folder) => worktree.git.at(folder));
}

/** A later task may rightly break an earlier one's check. Its own commit tells that from a file that was left out. */
async function outdatedAmong(
  op: Op,
  tip: string,
  checks: readonly CheckResult[],
  lacking: readonly string[],
): Promise<string[]> {
  const { run, delivery } = op;
  const ofProject = [...run.settings.verify, ...run.settings.verify_delivery];
  const byCommit = new Map<string, string[]>();
  for (const { command } of checks.filter(({ passed }) => !passed)) {
    const commit = tasksOf(run, delivery).findLast((task) => task.commit && task.checks.includes(command))?.commit;
    if (commit && commit !== tip && !ofProject.includes(command))
      byCommit.set(commit, [...(byCommit.get(commit) ?? []), command]);
  }
  const outdated: string[] = [];
  for (const [commit, commands] of byCommit) {
    // A later task has taken a file out of git, and left it in the worktree.
    if (lacking.length > 0 && (await listTree(op.worktree.checkout, commit, lacking)).length > 0) continue;
    for (const { command, passed } of await checkInFreshWorktree(op, commit, commands))
      if (passed) outdated.push(command);
  }
  return outdated;
}
