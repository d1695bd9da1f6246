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

/** Runs commands on a commit, in a worktree that is made and set up for that alone. */
export function checkInFreshWorktree(op: Op, commit: string, commands: readonly string[]): Promise<CheckResult[]> {
  return inFreshWorktree(op, commit, (trial) => checkOn(trial, commit, commands));
}

export async function inFreshWorktree<T>(op: Op, commit: string, use: (trial: Op) => Promise<T>): Promise<T> {
  const place = placeInRun(op.run, op.worktree.path + SCRATCH_SUFFIX, freshCheckBranch(op));
  const worktree = derive(op.worktree, { ...place, folder: join(op.worktree.folder, `trial-${shortId(commit)}`) });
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
export async function checkOn(op: Op, commit: string, commands: readonly string[]): Promise<CheckResult[]> {
  const workspace = await openWorkspace(op);
  const checks = commands.map((command): Check => ({ command, scope: 'project' }));
  const all = await runChecks(op, workspace, { base: commit, tree: await workspace.clean(commit) }, checks);
  return all.map(({ result }) => result);
}
