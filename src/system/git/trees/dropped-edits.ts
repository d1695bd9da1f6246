import { changedPaths, readablePath } from '../diff/diff.ts';
import type { Git } from '../git.ts';
import { HELD } from '../refs/saved.ts';

/** git writes no markers into a binary or an encrypted file that conflicts. It keeps the base's, and drops the task's. */

export interface Replayed {
  from: string;
  tree: string;
  conflicts: readonly string[];
}

/** The name of the pin that has a task's files as they were before a replay that conflicted. */
export function beforeReplay(pin: string): string {
  return `${pin}${HELD}before-replay`;
}

/** The conflicted files that the replay left as the base has them, and that `tree` still has so. */
export async function droppedEdits(git: Git, base: string, replayed: Replayed | null, tree: string): Promise<string[]> {
  if (!replayed?.conflicts.length) return [];
  const changed = [...(await changedPaths(git, base, replayed.tree)), ...(await changedPaths(git, base, tree))];
  const differing = new Set(changed.map(readablePath));
  const dropped: string[] = [];
  for (const path of replayed.conflicts) {
    // A conflict of two renames also names the old path, which neither side has.
    if (!differing.has(path) && (await git.resolve(`${base}:${path}`))) dropped.push(path);
  }
  return dropped;
}
