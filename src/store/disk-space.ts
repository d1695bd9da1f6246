import { statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { hasCode, KliqueError, orElse } from '../errors.ts';
import type { Run } from '../workflow/state.ts';

// With less room than this, a failure is blamed on the disk, and not on an agent, a check or a hook.
const MIN_BYTES = 2 ** 20;
const MIN_FILES = 16;

/** The status with which an engine leaves when it cannot write. Its supervisor keeps trying. */
export const EXIT_DISK_FULL = 3;

export function isOutOfSpace(error: unknown): boolean {
  return hasCode(error, 'ENOSPC', 'EDQUOT');
}

export function isFull(folder: string): boolean {
  const stats = orElse(() => statfsSync(folder), null);
  // Whatever needs the folder will say what is wrong with it.
  if (!stats) return false;
  const { blocks, bsize, bfree, bavail, files, ffree } = stats;
  const freeBytes = bsize * (process.getuid?.() === 0 ? bfree : bavail);
  // A file system that has no such limit gives 0 as its total.
  return (blocks > 0 && freeBytes < MIN_BYTES) || (files > 0 && ffree < MIN_FILES);
}

/** Of the folders that a run writes to, the first whose disk is full. */
export function fullFolderOf({ worktrees, repo }: Pick<Run, 'worktrees' | 'repo'>): string | undefined {
  const all = dirname(worktrees);
  return [dirname(all), all, repo].find(isFull);
}

export function waitingForSpace(folder: string): string {
  return `The disk that holds ${folder} is full. The run waits, and goes on by itself once there is room.`;
}

export function diskFullError(
  folder: string,
  cure = 'Make room, then try again. The work so far is kept, and a run that was under way goes on by itself.',
): KliqueError {
  return new KliqueError(`The disk that holds ${folder} is full, or your quota on it is used up.`, cure, 1);
}
