import { join } from 'node:path';
import { deleteRef } from '../../system/git/refs/refs.ts';
import { unpinTree } from '../../system/git/refs/saved.ts';
import { removeWorktree } from '../../system/git/worktrees/commands.ts';
import { shortId } from '../../text/words.ts';
import type { CheckResult } from '../../workflow/state.ts';
import type { Check } from '../../workflow/task/checks.ts';
import { SCRATCH_SUFFIX } from '../../worktree/create.ts';
import { derive } from '../../worktree/worktree.ts';
import { freshCheckBranch, type Op, placeInRun } from '../loop/op.ts';
import { runChecks } from '../steps/checks/run-checks.ts';
import { openWorkspace } from '../steps/open-workspace.ts';

/**
 * Runs commands on a commit, in a worktree that is made and set up for that alone. Those that fail get a second run in
 * another, where they cannot pass on ignored files that the first left. `onFailure` is given that worktree's path.
 */
export async function checkInFreshWorktree(
  op: Op,
  commit: string,
  commands: readonly string[],
  onFailure?: (path: string) => Promise<void>,
): Promise<CheckResult[]> {
  const name = `trial-${shortId(commit)}`;
  const first = await inFreshWorktree(op, commit, name, (trial) => checkOn(trial, commit, commands, false));
  // A check may use what an earlier one built, so those run again too.
  const repeated = commands.slice(0, first.findLastIndex(({ passed }) => !passed) + 1);
  if (repeated.length === 0) return first;
  return inFreshWorktree(op, commit, `${name}-again`, async (trial) => {
    const second = await checkOn(trial, commit, repeated, false);
    const checks = first.map((check, index) => {
      const again = second[index];
      return !check.passed && again?.passed ? { ...again, flaky_log: check.log } : check;
    });
    if (checks.some(({ passed }) => !passed)) await onFailure?.(trial.worktree.path);
    return checks;
  });
}

async function inFreshWorktree<T>(op: Op, commit: string, name: string, use: (trial: Op) => Promise<T>): Promise<T> {
  const place = placeInRun(op.run, op.worktree.path + SCRATCH_SUFFIX, freshCheckBranch(op));
  const worktree = derive(op.worktree, { ...place, folder: join(op.worktree.folder, name) });
  const trial = { ...op, worktree, delivery: { ...op.delivery, tip: commit } };
  const clear = async () => {
    await removeWorktree(worktree.checkout, place.path);
    await deleteRef(worktree.checkout, `refs/heads/${place.branch}`);
    await unpinTree(worktree.checkout, place.setupPin);
  };
  await clear();
  try {
    return await use(trial);
  } finally {
    await clear();
  }
}

/** Runs the commands with exactly this commit in the op's worktree. */
export async function checkOn(
  op: Op,
  commit: string,
  commands: readonly string[],
  mayRepeat = true,
): Promise<CheckResult[]> {
  const workspace = await openWorkspace(op);
  const checks = commands.map((command): Check => ({ command, scope: 'project' }));
  const files = { base: commit, tree: await workspace.clean(commit) };
  const all = await runChecks(op, workspace, files, checks, { mayRepeat: () => mayRepeat });
  return all.map(({ result }) => result);
}
