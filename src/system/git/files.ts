/** What git says of a checkout's files. */

import { type Git, type GitOptions, NO_HOOKS } from './git.ts';

/** Keeps a command line well under the system's limit. */
const PATHS_PER_CALL = 500;

const LISTINGS = {
  /** Ignored or not. */
  untracked: ['--others'],
  /** The same, but a folder that has no tracked file is named as a whole. */
  'untracked folders': ['--others', '--directory'],
  'untracked or edited': ['--others', '--modified'],
  /** Untracked, and not ignored. */
  new: ['--others', '--exclude-standard'],
  'ignored folders': ['--others', '--ignored', '--exclude-standard', '--directory'],
};

export function listFiles(
  git: Git,
  kind: keyof typeof LISTINGS,
  pathspecs: readonly string[] = [],
  options?: GitOptions,
) {
  return git.list(['ls-files', '-z', ...LISTINGS[kind], '--', ...pathspecs], options);
}

/** The untracked files that match a file of patterns in the form of .gitignore. */
export function filesMatching(git: Git, patterns: string): Promise<string[]> {
  return git.list(['ls-files', '-z', '--others', '--ignored', `--exclude-from=${patterns}`]);
}

export async function filterIgnored(git: Git, paths: readonly string[]): Promise<string[]> {
  const input = paths.map((path) => `${path}\0`).join('');
  return (await git.attempt(['check-ignore', '-z', '--stdin'], { input })).stdout.split('\0').filter(Boolean);
}

/** The tracked files that differ from a commit. */
export function editedSince(git: Git, commit: string): Promise<string[]> {
  return git.list(['diff', '-z', '--name-only', '--no-renames', commit, '--']);
}

/** The ids that the files' contents would have in git, with no filter. */
export function hashFiles(git: Git, paths: readonly string[]): Promise<string[]> {
  return git.lines(['hash-object', '--no-filters', '--', ...paths]);
}

export async function checkOutPaths(git: Git, commit: string, paths: readonly string[]): Promise<void> {
  await git.run([...NO_HOOKS, 'checkout', '--quiet', commit, '--', ...paths.map(literal)]);
}

export async function hasUncommitted(git: Git): Promise<boolean> {
  return (
    (await git.run(['-c', 'core.fsmonitor=false', 'status', '--porcelain', '-unormal', '--ignore-submodules=none'])) !==
    ''
  );
}

/** The files at or under these paths that are new, edited or deleted. A path outside the checkout has none. */
export async function uncommittedAmong(git: Git, paths: readonly string[]): Promise<string[]> {
  const inside = [...new Set(paths)].filter((path) => path && !/^\/|(?:^|\/)\.\.(?:\/|$)/.test(path)).map(literal);
  const args = ['-c', 'core.fsmonitor=false', 'status', '--porcelain', '-z', '-uall', '--no-renames', '--'];
  const found = new Set<string>();
  for (let start = 0; start < inside.length; start += PATHS_PER_CALL) {
    for (const entry of await git.list([...args, ...inside.slice(start, start + PATHS_PER_CALL)]))
      found.add(entry.slice(3));
  }
  return [...found];
}

/** A pathspec that means this path and no pattern. */
export function literal(path: string): string {
  return `:(literal)${path}`;
}
