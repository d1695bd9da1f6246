import { closeSync, constants, existsSync, mkdirSync, openSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { KliqueError, orElse } from '../errors.ts';
import { readPlain } from './files.ts';

// klique has more rights than the code that fills a worktree or an inbox, so it follows no link that leads out of one.

const MAX_LINKS = 40;

/** The path from `root` at which a file really lies, or would. One that leads out, or into git's files, is refused. */
export function placeWithin(root: string, name: string): string {
  const real = resolveLinks(resolve(root, name));
  if (isAmongFiles(root, real)) return relative(realpathSync(root), real);
  throw new KliqueError(
    `${name} leads out of the files of ${root}, so klique does not use it.`,
    'Keep the file itself in the repository, not a link to it.',
  );
}

/** Like realpath, but also for a file that is not there yet and a link that points at nothing. */
export function resolveLinks(path: string, links = 0): string {
  try {
    return realpathSync(path);
  } catch {
    if (links > MAX_LINKS) throw new KliqueError(`${path} is a loop of links.`, 'Remove the link.');
    const folder = resolveLinks(dirname(path), links);
    const place = join(folder, basename(path));
    const target = orElse(() => readlinkSync(place), null);
    return target === null ? place : resolveLinks(resolve(folder, target), links + 1);
  }
}

export function staysWithin(root: string, name: string): boolean {
  return orElse(() => placeWithin(root, name), null) !== null;
}

/** Null unless it is a plain file of at most this size, in `root`. */
export function readWithin(root: string, name: string, maxBytes?: number): Buffer | null {
  const read = (path: string) => readPlain(path, maxBytes, constants.O_NOFOLLOW);
  return orElse(() => atEntry(root, placeWithin(root, name), read), null);
}

/**
 * Gives `act` a path for an entry of `root`, which may itself be a link. Null, and nothing is done, when its folder is
 * missing or leads out. On Linux that path goes through the open folder, so it holds even if a link is put in meanwhile.
 */
export function atEntry<T>(root: string, name: string, act: (path: string) => T): T | null {
  const folder = dirname(resolve(root, name));
  const descriptor = orElse(() => openSync(folder, constants.O_RDONLY | constants.O_DIRECTORY), null);
  if (descriptor === null) return null;
  try {
    const open = `/proc/self/fd/${descriptor}`;
    const hasProc = existsSync(open);
    if (!isAmongFiles(root, hasProc ? readlinkSync(open) : realpathSync(folder))) return null;
    return act(join(hasProc ? open : folder, basename(name)));
  } finally {
    closeSync(descriptor);
  }
}

/** Makes a folder and those above it, as far as they lie in `root`. */
export function makeWithin(root: string, folder: string): void {
  if (folder === '.' || existsSync(resolve(root, folder))) return;
  makeWithin(root, dirname(folder));
  // Whoever needs the folder finds that it is missing.
  atEntry(root, folder, (path) => orElse(() => mkdirSync(path), null));
}

function isAmongFiles(root: string, realPath: string): boolean {
  const parts = relative(realpathSync(root), realPath).toLowerCase().split('/');
  return parts[0] !== '..' && !parts.includes('.git');
}
