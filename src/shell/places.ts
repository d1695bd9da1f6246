import { realpathSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';

/** Both are absolute, or both are relative to one folder, which is then ''. */
export function isWithin(path: string, folder: string): boolean {
  return folder === '' || path === folder || path.startsWith(`${folder}/`);
}

/**
 * Where an absolute path enters a folder, by name or through links, relative to that folder. Null if it never does.
 * The path need not exist, and a link that leads out again is not followed.
 */
export function placeIn(folder: string, path: string): string | null {
  const whole = resolve(path);
  if (isWithin(whole, folder)) return relative(folder, whole);
  const names = whole.split('/').slice(1);
  let reached = '/';
  for (const [index, name] of names.entries()) {
    try {
      reached = realpathSync.native(join(reached, name));
    } catch {
      // Nothing leads on from what is missing or closed.
      return null;
    }
    if (isWithin(reached, folder)) return relative(folder, join(reached, ...names.slice(index + 1)));
  }
  return null;
}

/** A relative folder and each one above it, nearest first. The last is ''. */
export function foldersUpFrom(folder: string): string[] {
  const names = folder.split('/').filter(Boolean);
  return [...names.map((_, index) => names.slice(0, names.length - index).join('/')), ''];
}
