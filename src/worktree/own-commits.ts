/** A flag file, beside the folders of a task's ops, says whose commits are on its branch: an agent's, or the person's. */

import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { WorktreeSpec } from './worktree.ts';

type Place = Pick<WorktreeSpec, 'folder'>;

/** From now until `stopExpectingCommits`, a commit on the branch is an agent's or klique's own. */
export function expectOwnCommits(place: Place): void {
  mkdirSync(dirname(place.folder), { recursive: true, mode: 0o700 });
  writeFileSync(flagPath(place), '');
}

export function stopExpectingCommits(place: Place): void {
  rmSync(flagPath(place), { force: true });
}

export function isExpectingCommits(place: Place): boolean {
  return existsSync(flagPath(place));
}

function flagPath({ folder }: Place): string {
  return join(dirname(folder), 'branch-lent');
}
