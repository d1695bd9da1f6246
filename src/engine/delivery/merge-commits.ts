// Merges and restacks commits in a scratch worktree. No branch moves.

import { cherryPick, mergeInto } from '../../system/git/commits/merge.ts';
import type { Git } from '../../system/git/git.ts';
import { someOf } from '../../text/words.ts';
import { withScratch } from '../../worktree/create.ts';
import type { Worktree } from '../../worktree/worktree.ts';
import type { RunWorktree } from '../loop/op.ts';
import { mergeMessage } from '../steps/commit-message.ts';

export class Conflict extends Error {
  constructor(readonly paths: readonly string[]) {
    super(someOf(paths, 8));
  }
}

/** For `.catch`: gives what `recover` makes of a Conflict, and lets any other error go on. */
export function onConflict<T>(recover: (conflict: Conflict) => T): (error: unknown) => T {
  return (error) => {
    if (error instanceof Conflict) return recover(error);
    throw error;
  };
}

/** A commit that holds both. Throws a Conflict. */
export async function mergeCommits(op: RunWorktree, first: string, second: string, title: string): Promise<string> {
  const git = op.worktree.checkout;
  if (await git.isAncestor(second, first)) return first;
  if (await git.isAncestor(first, second)) return second;
  const message = await mergeMessage(op, title);
  return inScratch(op.worktree, first, (scratch) => mergeInto(scratch, second, message));
}

/** The last of these commits once they are on a new base. Throws a Conflict. */
export async function pickCommits(worktree: Worktree, commits: readonly string[], onto: string): Promise<string> {
  return commits.length === 0 ? onto : inScratch(worktree, onto, (scratch) => cherryPick(scratch, commits));
}

function inScratch(worktree: Worktree, start: string, combine: (scratch: Git) => Promise<string[]>): Promise<string> {
  return withScratch(worktree, start, async (scratch) => {
    const conflicts = await combine(scratch);
    if (conflicts.length > 0) throw new Conflict(conflicts);
    return scratch.idOf('HEAD');
  });
}
