import { unpinTree } from '../../git/saved.ts';
import type { CheckResult } from '../../workflow/state.ts';
import type { Op } from '../ops/op.ts';
import { setUpOf } from '../ops/worktree.ts';
import { checkoutGit } from '../site.ts';
import { removeScratch, scratchOf } from './scratch.ts';
import { failingOn } from './tip.ts';

/** Runs commands on a commit that is on no branch yet, in a worktree that is set up for that alone. */
export async function failingInTrial(op: Op, commit: string, commands: readonly string[]): Promise<CheckResult[]> {
  const git = checkoutGit(op);
  const branch = `klique/trial-${op.run.id}`;
  const trial: Op = { ...op, branch, worktree: scratchOf(op), delivery: { ...op.delivery, tip: commit } };
  const clear = async () => {
    await removeScratch(op);
    await git.run(['update-ref', '-d', `refs/heads/${branch}`]);
    await unpinTree(git, setUpOf(trial).pin);
  };
  await clear();
  try {
    return await failingOn(trial, commit, commands);
  } finally {
    await clear();
  }
}
