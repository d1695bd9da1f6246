import { lstatSync, utimesSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { KliqueError } from '../../../errors.ts';
import { someOf } from '../../../text/words.ts';
import { readStored, stampOf, writeAtomic, writeDurably } from '../../files.ts';
import { RAW, readablePath } from '../diff/diff.ts';
import type { Git } from '../git.ts';
import { gitFolderOf, scratchFolderOf, withPrivateIndex } from '../trees/private-index.ts';

/**
 * git passes over a filter that is not configured, and stores the files as they are. After `git-crypt lock` that is in
 * plain text. So each worktree has a record of the filters that it has had.
 */

const recordSchema = z.object({
  filters: z.array(z.string()),
  /** The config files and their stamps when every filter was last found. While these hold, git is not asked. */
  stamps: z.record(z.string(), z.string()),
  /** The worktree's commit at that time. */
  head: z.string().nullable(),
});

const UNSET = ['unspecified', 'unset', 'set'];

export function filtersOf(worktree: string): string[] {
  return readStored(recordPath(worktree), recordSchema)?.filters ?? [];
}

/** Throws while a filter of the worktree's files is gone from git's config, and records any that is new. */
export async function requireFilters(git: Git): Promise<void> {
  const known = readStored(recordPath(git.folder), recordSchema);
  if (known && Object.entries(known.stamps).every(([path, stamp]) => stampOf(path) === stamp)) return;
  const { names, stamps } = await readConfigured(git);
  const earlier = known?.filters ?? [];
  const gone = earlier.filter((name) => !names.includes(name));
  if (gone.length > 0) await requireUnused(git, gone, known?.head ?? 'HEAD');
  if (known?.head) await distrustStaged(git, known.head, earlier);
  const filters = [...new Set([...earlier, ...names])];
  const head = filters.length > 0 ? await git.resolve('HEAD') : null;
  // A file may yet come to use a filter that is gone, so that is looked at every time.
  const record = { filters, stamps: gone.length > 0 ? { [git.folder]: 'unsettled' } : stamps, head };
  (filters.length > 0 ? writeDurably : writeAtomic)(recordPath(git.folder), JSON.stringify(record));
}

/** Those of the paths that have one of these filters, each with its name. Paths are in latin1. */
export async function withFilter(
  git: Git,
  paths: readonly string[],
  filters: readonly string[],
  ...options: string[]
): Promise<Map<string, string>> {
  return new Map((await readFilters(git, paths, options)).filter(([, name]) => filters.includes(name)));
}

/** Each filter that a tracked file has, with the first such file. */
export async function filtersInUse(git: Git): Promise<Map<string, string>> {
  const found = await readFilters(git, await git.list(['ls-files', '-z'], RAW), []);
  const filters = new Map<string, string>();
  for (const [path, name] of found)
    if (!filters.has(name) && !UNSET.includes(name)) filters.set(name, readablePath(path));
  return filters;
}

/** Whether git's config has the command that makes a file's stored form. */
export async function isSetUp(git: Git, filter: string): Promise<boolean> {
  return Boolean((await git.config(`filter.${filter}.clean`)) || (await git.config(`filter.${filter}.process`)));
}

async function readFilters(git: Git, paths: readonly string[], options: readonly string[]) {
  if (paths.length === 0) return [];
  const input = `${paths.join('\0')}\0`;
  const output = await git.run(['check-attr', ...options, '-z', '--stdin', 'filter'], { input, ...RAW });
  return [...output.matchAll(/([^\0]+)\0filter\0([^\0]*)\0/g)].map(([, path = '', name = '']) => [path, name] as const);
}

async function readConfigured(git: Git): Promise<{ names: string[]; stamps: Record<string, string> }> {
  const gitFolder = gitFolderOf(git.folder);
  // These are stamped before they are read, so that a change in between shows the next time.
  const own = [resolve(gitFolder, '../../config'), join(gitFolder, 'config.worktree')];
  const stamps = Object.fromEntries(own.map((path) => [path, stampOf(path)]));
  const listing = await git.ask(['config', '-z', '--show-origin', '--get-regexp', '^filter\\..*\\.(clean|process)$']);
  const names: string[] = [];
  for (const [, origin = '', name = '', command] of (listing ?? '').matchAll(
    /([^\0]*)\0filter\.([^\0\n]*)\.\w+(?:\n([^\0]*))?\0/g,
  )) {
    if (command) names.push(name);
    const path = origin.startsWith('file:') && resolve(git.folder, origin.slice('file:'.length));
    if (path) stamps[path] ??= stampOf(path);
  }
  return { names, stamps };
}

async function requireUnused(git: Git, gone: readonly string[], head: string): Promise<void> {
  const paths = await git.list(['ls-files', '--cached', '--others', '--exclude-standard', '-z'], RAW);
  // A file that has since been moved, or has lost its attribute, is in plain text all the same.
  const checkedOut = await withPrivateIndex(git, async (index) => {
    await index.attempt(['read-tree', '--reset', '-i', head]);
    return withFilter(index, await index.list(['ls-files', '-z'], RAW), gone, '--cached');
  });
  const using = new Map([...checkedOut, ...(await withFilter(git, paths, gone))]);
  if (using.size === 0) return;
  const names = [...new Set(using.values())];
  const cure = names.some((name) => name.startsWith('git-crypt'))
    ? 'Unlock your checkout with git-crypt unlock'
    : 'Unlock your checkout, or set the filter up again';
  throw new KliqueError(
    `The filter ${names.join(', ')} is no longer in git's config, so git would store ${someOf([...using.keys()].map(readablePath), 3)} of ${git.folder} unfiltered, in plain text.`,
    `Nothing was saved or committed, and the files are as they were. ${cure}, then retry.`,
    1,
  );
}

/** What was staged while a filter was away is unfiltered, and git reads a file again only if its time has changed. */
async function distrustStaged(git: Git, since: string, filters: readonly string[]): Promise<void> {
  const { stdout } = await git.attempt(['diff-index', '--cached', '--name-only', '-z', since, '--'], RAW);
  for (const path of (await withFilter(git, stdout.split('\0').filter(Boolean), filters)).keys()) {
    const file = join(git.folder, readablePath(path));
    const stats = lstatSync(file, { throwIfNoEntry: false });
    // Backwards, so that no build takes it for an edit.
    if (stats?.isFile()) utimesSync(file, stats.atime, new Date(stats.mtimeMs - 2000));
  }
}

function recordPath(worktree: string): string {
  return join(scratchFolderOf(worktree), 'filters.json');
}
