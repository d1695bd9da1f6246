import { lstatSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { KliqueError } from '../errors.ts';
import { statsOf } from '../shell/folders.ts';
import { bullets } from '../text/words.ts';
import { type Change, isAbsent, readablePath } from './diff.ts';
import type { Git } from './git.ts';
import { includedFiles } from './local-files.ts';

/** What belongs to the person's machine, and to no commit. */

const LINK_MODE = '120000';
const MAX_NAMED = 10;
const MAX_COMPARED_BYTES = 2 ** 20;

export interface PrivateFile {
  path: string;
  /** Completes "PATH is ...". */
  why: string;
}

/**
 * Of a worktree's changes: new files that the checkout has and ignores, copies of those that klique brought in, and
 * links into `places`. `isListed` says whether the plan itself asks for a path.
 */
export async function findPrivateFiles(
  checkout: Git,
  worktree: string,
  changes: readonly Change[],
  { places, isListed }: { places: readonly string[]; isListed(path: string): boolean },
): Promise<PrivateFile[]> {
  const written = changes.filter(({ after }) => !isAbsent(after));
  if (written.length === 0) return [];
  const added = written.filter(({ before }) => isAbsent(before)).map(({ path }) => readablePath(path));
  const included = await includedFiles(checkout);
  const ignored = await ignoredAmong(checkout, added);
  const found = new Map<string, string>();
  for (const [path, source] of copiesAmong(checkout, worktree, changes, included))
    found.set(path, `a copy of ${source}, which git ignores in the main checkout`);
  const copied = new Set(included);
  for (const path of ignored.filter((one) => copied.has(one) || !isListed(one)))
    found.set(path, 'a file that git ignores in the main checkout');
  for (const { path, after } of written.filter((change) => change.after.mode === LINK_MODE)) {
    const target = await checkout.run(['cat-file', 'blob', after.object]);
    if (leadsInto(places, worktree, readablePath(path), target))
      found.set(readablePath(path), `a link to ${target}, which only this machine has`);
  }
  return [...found].map(([path, why]) => ({ path, why }));
}

export function privateFilesError(found: readonly PrivateFile[], cure: string): KliqueError {
  const list = bullets(found.slice(0, MAX_NAMED).map(({ path, why }) => `${path} is ${why}`));
  return new KliqueError(`This would publish what is private:\n${list}`, cure, 1);
}

/** Those of the paths that are there, untracked and ignored. */
export async function ignoredAmong(git: Git, paths: readonly string[]): Promise<string[]> {
  const root = realpathSync(git.folder);
  // git refuses the whole list if one path lies outside the repository or beyond a link.
  const present = paths.filter((path) => {
    const folder = dirname(resolve(root, path));
    return `${folder}/`.startsWith(`${root}/`) && statsOf(join(root, path)) && realpathSync(folder) === folder;
  });
  if (present.length === 0) return [];
  const input = present.map((path) => `./${path}\0`).join('');
  const { stdout } = await git.attempt(['check-ignore', '-z', '--stdin'], { input });
  return stdout.split('\0').flatMap((path) => path.slice('./'.length) || []);
}

function copiesAmong(checkout: Git, worktree: string, changes: readonly Change[], included: readonly string[]) {
  const sizeOf = (path: string) => statsOf(path)?.isFile() && lstatSync(path).size;
  const bySize = new Map<number, string[]>();
  for (const source of included) {
    const size = sizeOf(join(checkout.folder, source));
    if (size && size <= MAX_COMPARED_BYTES) bySize.set(size, [...(bySize.get(size) ?? []), source]);
  }
  // A file that was only moved, such as the example that `.env` was made from, is public already.
  const known = new Set(changes.map(({ before }) => before.object));
  return (bySize.size > 0 ? changes : []).flatMap(({ path: raw, after }): [path: string, source: string][] => {
    const file = join(worktree, readablePath(raw));
    const source =
      !known.has(after.object) &&
      bySize.get(sizeOf(file) || 0)?.find((one) => readFileSync(join(checkout.folder, one)).equals(readFileSync(file)));
    return source ? [[readablePath(raw), source]] : [];
  });
}

function leadsInto(places: readonly string[], worktree: string, path: string, target: string): boolean {
  const real = (one: string) => (statsOf(one) ? realpathSync(one) : one);
  const isIn = (one: string, folder: string) => `${one}/`.startsWith(`${folder}/`);
  const end = resolve(real(worktree), dirname(path), target);
  if (!isAbsolute(target) && isIn(end, real(worktree))) return false;
  // A relative link to a sibling of the repository is for wherever that is cloned, and leads nowhere from here.
  if (!isAbsolute(target) && !statsOf(end)) return false;
  return places.some((place) => isIn(end, place) || isIn(real(end), real(place)));
}
