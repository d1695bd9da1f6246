import { realpathSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { orElse } from '../errors.ts';

/** Both are absolute, or both are relative to one folder, which is then ''. */
export function isWithin(path: string, folder: string): boolean {
  return folder === '' || path === folder || path.startsWith(`${folder}/`);
}

/** Reads a leading `~` as a shell does. */
export function expandHome(path: string, home: string): string {
  return path.replace(/^~(?=\/|$)/, () => home);
}

export interface Entry {
  folder: string;
  /** Relative to that folder. */
  place: string;
}

/**
 * Where an absolute path enters one of these folders, by name or through links. Of nested ones, the innermost counts.
 * The path need not exist, and a link that leads out again is not followed.
 */
export function entryInto(folders: readonly string[], path: string): Entry | null {
  const names = resolve(path).split('/').slice(1);
  const entryOf = (whole: string) => {
    const [folder] = folders.filter((one) => isWithin(whole, one)).sort((a, b) => b.length - a.length);
    return folder === undefined ? null : { folder, place: relative(folder, whole) };
  };
  const named = entryOf(resolve(path));
  if (named) return named;
  let reached = '/';
  for (const [index, name] of names.entries()) {
    reached = orElse(() => realpathSync.native(join(reached, name)), '');
    // Nothing leads on from what is missing or closed.
    if (!reached) return null;
    if (entryOf(reached)) return entryOf(join(reached, ...names.slice(index + 1)));
  }
  return null;
}

/** The same for one folder: the place in it, or null. */
export function placeIn(folder: string, path: string): string | null {
  return entryInto([folder], path)?.place ?? null;
}

/** A relative folder and each one above it, nearest first. The last is ''. */
export function foldersUpFrom(folder: string): string[] {
  const names = folder.split('/').filter(Boolean);
  return [...names.map((_, index) => names.slice(0, names.length - index).join('/')), ''];
}
