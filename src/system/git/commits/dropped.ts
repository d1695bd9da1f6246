import type { Git } from '../git.ts';
import { readReflog } from '../refs/shared-refs.ts';
import { listCommits } from './log.ts';

const MAX_POSITIONS = 200;

/** What a force-push has taken out of a remote's branch. */
export interface Dropped {
  /** The branch's commit now. */
  now: string;
  /** Earlier commits of the branch that it no longer leads to. */
  tips: string[];
  commits: ReadonlySet<string>;
}

/** Goes by the reflog of the remote-tracking branch. Null when nothing is known to be dropped. */
export async function findDropped(git: Git, tracking: string, now: string): Promise<Dropped | null> {
  const logged = (await readReflog(git, tracking, MAX_POSITIONS)).map(({ commit }) => commit);
  // A clone logs nothing, so its commit is only known as the one before the first entry.
  const ends = [await git.resolve(tracking), await git.resolve(`${tracking}@{${logged.length}}`)];
  const earlier = [...new Set([...logged, ...ends])].flatMap((commit) => (commit && commit !== now ? commit : []));
  if (earlier.length === 0) return null;
  const commits = new Set(await git.lines(['rev-list', '--ignore-missing', ...earlier, '--not', now, '--']));
  return commits.size > 0 ? { now, commits, tips: earlier.filter((commit) => commits.has(commit)) } : null;
}

/** The dropped commits that this one still leads to, oldest first. */
export async function droppedFrom(git: Git, dropped: Dropped | null | undefined, tip: string): Promise<string[]> {
  if (!dropped) return [];
  return (await listCommits(git, { tip, not: [dropped.now] })).filter((commit) => dropped.commits.has(commit));
}
