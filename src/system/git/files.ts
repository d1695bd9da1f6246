/** What git says of a checkout's files. */

import { type Git, type GitOptions, NO_HOOKS } from './git.ts';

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

/** A pathspec that means this path and no pattern. */
export function literal(path: string): string {
  return `:(literal)${path}`;
}
