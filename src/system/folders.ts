import { type Dirent, readdirSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';

/** A folder that is missing or may not be read counts as empty. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return statsOf(folder)?.isDirectory() ? readdirSync(folder, { withFileTypes: true }) : [];
  } catch {
    return [];
  }
}

export function foldersIn(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) => (entry.isDirectory() ? join(folder, entry.name) : []));
}

/** Null for whatever cannot be reached, such as a loop of links or a path through a file. */
export function statsOf(path: string): Stats | null {
  try {
    return statSync(path, { throwIfNoEntry: false }) ?? null;
  } catch {
    return null;
  }
}
