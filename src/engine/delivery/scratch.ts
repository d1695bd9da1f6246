import { KliqueError } from '../../errors.ts';
import type { Git } from '../../system/git/git.ts';
import { someOf } from '../../text/words.ts';
import { checkoutGit, runLoggedGit } from '../../worktree/context.ts';
import { addDetachedWorktree, dropWorktree, SCRATCH_SUFFIX } from '../../worktree/create.ts';
import type { Op } from '../loop/op.ts';
import { mergeMessage } from '../steps/commit-message.ts';

/** Merges and replays happen in a worktree of their own, so that a conflict or a crash touches nobody's files. */

// The commits passed their hooks when they were made, and a remembered resolution is one that nobody has checked.
const PLAIN = ['-c', 'core.hooksPath=/dev/null', '-c', 'rerere.enabled=false'];

export class Conflict extends Error {
  constructor(paths: readonly string[]) {
    super(someOf(paths, 8));
  }
}

/** A commit that holds both. Throws a Conflict. */
export async function mergeCommits(op: Op, first: string, second: string, message: string): Promise<string> {
  const git = checkoutGit(op);
  if (await git.isAncestor(second, first)) return first;
  if (await git.isAncestor(first, second)) return second;
  return inScratch(op, first, [
    'merge',
    '--quiet',
    '--no-ff',
    '--no-edit',
    '-m',
    await mergeMessage(op, message),
    second,
  ]);
}

/** The last of these commits once they are on a new base. One that has become empty stays. Throws a Conflict. */
export async function pickCommits(op: Op, commits: readonly string[], onto: string): Promise<string> {
  if (commits.length === 0) return onto;
  return inScratch(op, onto, [
    '-c',
    'commit.cleanup=whitespace',
    'cherry-pick',
    '--keep-redundant-commits',
    ...commits,
  ]);
}

/** The tree of one commit's change on a new base, with conflict markers where it does not apply. */
export function pickIntoTree(op: Op, commit: string, onto: string): Promise<{ tree: string; conflicts: string[] }> {
  return withScratch(op, onto, async (scratch) => {
    const conflicts = await conflictsOf(op, scratch, ['cherry-pick', '--no-commit', commit]);
    await scratch.run(['add', '--all']);
    return { tree: await scratch.run(['write-tree']), conflicts };
  });
}

function inScratch(op: Op, start: string, args: string[]): Promise<string> {
  return withScratch(op, start, async (scratch) => {
    const conflicts = await conflictsOf(op, scratch, args);
    if (conflicts.length > 0) throw new Conflict(conflicts);
    return scratch.run(['rev-parse', 'HEAD']);
  });
}

/** Runs a merge or a pick. It throws on any failure but a conflict. */
async function conflictsOf(op: Op, scratch: Git, args: string[]): Promise<string[]> {
  try {
    await runLoggedGit(op, scratch, [...PLAIN, ...args], `git ${args.includes('merge') ? 'merge' : 'cherry-pick'}`);
    return [];
  } catch (error) {
    const paths =
      error instanceof KliqueError ? await scratch.list(['diff-files', '--name-only', '--diff-filter=U', '-z']) : [];
    if (paths.length === 0) throw error;
    return [...new Set(paths)];
  }
}

async function withScratch<T>(op: Op, start: string, use: (scratch: Git) => Promise<T>): Promise<T> {
  const scratch = checkoutGit(op).at(scratchOf(op));
  await removeScratch(op);
  try {
    await addDetachedWorktree(op, scratch.folder, start);
    return await use(scratch);
  } finally {
    await removeScratch(op);
  }
}

export function scratchOf({ worktree }: Op): string {
  return worktree + SCRATCH_SUFFIX;
}

export function removeScratch(op: Op): Promise<void> {
  return dropWorktree(checkoutGit(op), scratchOf(op));
}
