import { changedPaths, changesBetween, linesChanged, readablePath } from '../diff/diff.ts';
import type { Git } from '../git.ts';
import { findTaskCommits } from './trailers.ts';

const MAX_CANDIDATES = 100;

/** A branch's own commits. */
export interface Stretch {
  base: string;
  tip: string;
}

/**
 * Whether the target has taken in a branch's work, by whatever kind of merge. A squash leaves no ancestry, and may
 * drop the trailers, so the change itself is looked for too.
 */
export async function isMergedInto(git: Git, { base, tip }: Stretch, target: string): Promise<boolean> {
  if (await git.isAncestor(tip, target)) return true;
  const own = await findTaskCommits(git, base, tip);
  const arrived = new Set((await findTaskCommits(git, tip, target)).map(({ label }) => label));
  if (own.length > 0 && own.every(({ label }) => arrived.has(label))) return true;

  const changes = await changesBetween(git, base, tip);
  const [first] = changes;
  if (!first) return false;
  const differing = await changedPaths(git, tip, target);
  if (!changes.some(({ path }) => differing.has(path))) return true;

  // The target has changed those files again since, or had done so before the squash.
  const path = `:(literal)${readablePath(first.path)}`;
  const touching = await git.run(['rev-list', '--no-merges', '--reverse', `${tip}..${target}`, '--', path]);
  const wanted = await linesChanged(git, base, tip);
  for (const commit of touching.split('\n').filter(Boolean).slice(0, MAX_CANDIDATES)) {
    const parent = await git.resolve(`${commit}^`);
    if (parent && (await linesChanged(git, parent, commit)) === wanted) return true;
  }
  return false;
}

/** More than not being found there: most of the files that it changes are still as it met them. */
export async function isMissingFrom(git: Git, work: Stretch, target: string): Promise<boolean> {
  const own = [...(await changedPaths(git, work.base, work.tip))];
  const theirs = await changedPaths(git, work.base, target);
  return own.filter((path) => !theirs.has(path)).length * 2 > own.length && !(await isMergedInto(git, work, target));
}
