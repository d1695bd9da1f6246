import { join } from 'node:path';
import { unpinTree } from '../../system/git/saved.ts';
import { shortId } from '../../text/words.ts';
import type { CheckResult } from '../../workflow/state.ts';
import type { Check } from '../../workflow/task/checks.ts';
import { checkoutGit } from '../../worktree/context.ts';
import { type Op, trialBranchOf } from '../loop/op.ts';
import { runChecks } from '../steps/checks.ts';
import { Workspace } from '../steps/workspace.ts';
import { setUpOf } from '../steps/worktree.ts';
import { removeScratch, scratchOf } from './scratch.ts';

/** Runs commands on a commit, in a worktree that is made and set up for that alone. */
export function checkInTrial(op: Op, commit: string, commands: readonly string[]): Promise<CheckResult[]> {
  return inTrial(op, commit, (trial) => checkOn(trial, commit, commands));
}

export async function inTrial<T>(op: Op, commit: string, use: (trial: Op) => Promise<T>): Promise<T> {
  const git = checkoutGit(op);
  const branch = trialBranchOf(op);
  const trial: Op = {
    ...op,
    branch,
    worktree: scratchOf(op),
    folder: join(op.folder, `trial-${shortId(commit)}`),
    delivery: { ...op.delivery, tip: commit },
  };
  const clear = async () => {
    await removeScratch(op);
    await git.run(['update-ref', '-d', `refs/heads/${branch}`]);
    await unpinTree(git, setUpOf(trial).pin);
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
  const workspace = await Workspace.open(op);
  const checks = commands.map((command): Check => ({ command, scope: 'project' }));
  return runChecks(op, workspace, { base: commit, tree: await workspace.clean(commit) }, checks);
}
