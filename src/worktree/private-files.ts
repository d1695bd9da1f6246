import { existsSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { KliqueError } from '../errors.ts';
import type { Home } from '../store/home.ts';
import { entriesOf, statsOf } from '../system/folders.ts';
import { type Change, isAbsent, LINK_MODE, readablePath } from '../system/git/diff/diff.ts';
import { filterIgnored, hashFiles } from '../system/git/files.ts';
import type { Git } from '../system/git/git.ts';
import { readBlob } from '../system/git/trees/objects.ts';
import { isWithin } from '../system/paths.ts';
import { bullets } from '../text/words.ts';
import { includedFiles } from './setup/local-files.ts';
import { readSetup, type SetupRecord } from './setup/record.ts';
import type { Worktree } from './worktree.ts';

/** What belongs to the person's machine, and to no commit. */

const MAX_NAMED = 10;
const MAX_RECORDED = 200;
const MAX_COMPARED_BYTES = 2 ** 20;

interface PrivateFile {
  path: string;
  /** Completes "PATH is ...". */
  why: string;
}

/**
 * Of a worktree's changes: new files that the checkout has and ignores, and copies of those that klique brought in.
 * `isListed` says whether the plan itself asks for a path.
 */
export async function findPrivateFiles(
  { checkout, path: worktree }: Worktree,
  changes: readonly Change[],
  isListed = (_path: string) => false,
): Promise<PrivateFile[]> {
  const written = changes.filter(({ after }) => !isAbsent(after));
  if (written.length === 0) return [];
  const added = written.filter(({ before }) => isAbsent(before)).map(({ path }) => readablePath(path));
  const ignored = await ignoredAmong(checkout, added);
  const found = new Map<string, string>();
  const copied = (existsSync(worktree) && readSetup(worktree)?.copied) || [];
  // A file that was only moved, such as the example that `.env` was made from, is public already.
  const known = new Set(changes.map(({ before }) => before.object));
  for (const { path, after } of written.filter((change) => !known.has(change.after.object))) {
    const source = copied.find(({ object }) => object === after.object)?.path;
    if (source && source !== readablePath(path)) found.set(readablePath(path), `a copy of ${source}, which is private`);
  }
  for (const path of added.filter((one) => copied.some((copy) => copy.path === one) && !isListed(one)))
    found.set(path, 'a private file that was copied in from the main checkout');
  const included = new Set(ignored.some(isListed) ? await includedFiles(checkout) : []);
  for (const path of ignored.filter((one) => included.has(one) || !isListed(one)))
    found.set(path, 'a file that git ignores in the main checkout');
  return [...found].map(([path, why]) => ({ path, why }));
}

/** The changed links that lead into the checkout or klique's home. */
export async function findPrivateLinks(
  { checkout, path: worktree, repo }: Worktree,
  home: Home,
  changes: readonly Change[],
): Promise<PrivateFile[]> {
  const found: PrivateFile[] = [];
  for (const { path, after } of changes.filter((change) => change.after.mode === LINK_MODE)) {
    const target = (await readBlob(checkout, after.object)) ?? '';
    if (leadsInto([repo, home.folder], worktree, readablePath(path), target))
      found.push({ path: readablePath(path), why: `a link to ${target}, which only this machine has` });
  }
  return found;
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
  const relative = present.map((path) => `./${path}`);
  return (await filterIgnored(git, relative)).map((path) => path.slice('./'.length));
}

/** Of the files that were copied in, and those at the top that set-up may have fetched, the ones to keep out of commits. */
export async function recordCopies(
  checkout: Git,
  worktree: Git,
  brought: readonly string[],
): Promise<SetupRecord['copied']> {
  const atTop = entriesOf(worktree.folder).flatMap((entry) =>
    entry.isFile() && entry.name !== '.git' ? entry.name : [],
  );
  const isSmallFile = (path: string) => {
    const stats = statsOf(join(worktree.folder, path));
    return stats?.isFile() && stats.size > 0 && stats.size <= MAX_COMPARED_BYTES && !path.includes('\n');
  };
  // An agent's instructions hold no token, and a task may rightly add to them.
  const paths = [
    ...new Set([...(await ignoredAmong(checkout, atTop)), ...brought.filter((path) => !path.endsWith('.md'))]),
  ]
    .sort((a, b) => a.split('/').length - b.split('/').length)
    .slice(0, MAX_RECORDED)
    .filter(isSmallFile);
  if (paths.length === 0) return [];
  const objects = await hashFiles(worktree, paths);
  return paths.map((path, index) => ({ path, object: objects[index] ?? '', isByKlique: brought.includes(path) }));
}

function leadsInto(places: readonly string[], worktree: string, path: string, target: string): boolean {
  const real = (one: string) => (statsOf(one) ? realpathSync(one) : one);
  const end = resolve(real(worktree), dirname(path), target);
  if (!isAbsolute(target) && isWithin(end, real(worktree))) return false;
  // A relative link to a sibling of the repository is for wherever that is cloned, and leads nowhere from here.
  if (!isAbsolute(target) && !statsOf(end)) return false;
  return places.some((place) => isWithin(end, place) || isWithin(real(end), real(place)));
}
