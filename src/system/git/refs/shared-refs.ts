import * as z from 'zod';
import type { Git } from '../git.ts';

/** The branches, the tags and the stash, which all worktrees of a repository share. */

export const refsSchema = z.object({
  /** By its full name: what it points to, and the worktree that has it checked out, if any. */
  refs: z.record(z.string(), z.object({ object: z.string(), worktree: z.string() })),
  /** `subject` is as `git stash list` shows it, and `title` is the commit's own. */
  stash: z.array(z.object({ commit: z.string(), subject: z.string(), title: z.string() })),
});
export type Refs = z.infer<typeof refsSchema>;

export async function readRefs(git: Git): Promise<Refs> {
  const format = '--format=%(refname) %(objectname) %(worktreepath)';
  const listing = await git.run(['for-each-ref', format, 'refs/heads/', 'refs/tags/', 'refs/stash']);
  const { 'refs/stash': hasStash, ...refs } = Object.fromEntries(
    [...listing.matchAll(/^(refs\/\S+) (\w+) (.*)$/gm)].map(([, ref = '', object = '', worktree = '']) => [
      ref,
      { object, worktree },
    ]),
  );
  return { refs, stash: hasStash ? await readReflog(git, 'refs/stash') : [] };
}

/** Newest first. Empty where git keeps none. */
export async function readReflog(git: Git, ref: string, maxCount = -1): Promise<Refs['stash']> {
  const options = ['--walk-reflogs', '--no-show-signature', `--max-count=${maxCount}`, '--format=%H %gs%x00%s'];
  const log = (await git.ask(['log', ...options, ref, '--'])) ?? '';
  return [...log.matchAll(/^(\w+) (.*)\0(.*)$/gm)].map(([, commit = '', subject = '', title = '']) => ({
    commit,
    subject,
    title,
  }));
}

/** The branch on which a stash entry was made. */
export function branchOfStash(subject: string): string | undefined {
  return /^(?:WIP on|On) (\S+): /.exec(subject)?.[1];
}

/** Whether git still has the commit, and no branch or tag leads to it. */
export async function isUnreachable(git: Git, commit: string): Promise<boolean> {
  return Boolean(await git.ask(['rev-list', '--max-count=1', commit, '--not', '--branches', '--tags', '--remotes']));
}
