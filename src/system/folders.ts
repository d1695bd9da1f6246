import { type Dirent, readdirSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { orElse } from '../errors.ts';

/** A folder that is missing or may not be read counts as empty. */
export function entriesOf(folder: string): Dirent[] {
  return orElse(() => (statsOf(folder)?.isDirectory() ? readdirSync(folder, { withFileTypes: true }) : []), []);
}

export function foldersIn(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) => (entry.isDirectory() ? join(folder, entry.name) : []));
}

/** Null for whatever cannot be reached, such as a loop of links or a path through a file. */
export function statsOf(path: string): Stats | null {
  return orElse(() => statSync(path, { throwIfNoEntry: false }) ?? null, null);
}
