import {
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { KliqueError, orElse } from '../errors.ts';
import { readIfPresent, readPlain, writeDurably } from './files.ts';
import { entriesOf } from './folders.ts';
import { linkOf } from './git/worktrees/links.ts';
import { atEntry, makeWithin } from './within.ts';

// Files that an agent CLI reads at start-up, and only from its worktree. They stand in for the worktree's own until it
// has read them. The record is in git's folder, so whoever comes next can give them back, also after a crash.

/** `files` holds contents by relative path. */
export function injectFiles(worktree: string, files: Readonly<Record<string, string>>): void {
  restoreInjected(worktree);
  const record = recordOf(worktree);
  if (!record) throw new KliqueError(`${worktree} is no longer a git worktree.`, 'Move the folder away.', 1);
  rmSync(record, { recursive: true, force: true });
  mkdirSync(join(record, 'names'), { recursive: true });
  for (const path of Object.keys(files)) {
    keepCopy(worktree, path, join(record, 'own', path));
    writeFileSync(join(record, 'names', encodeURIComponent(path)), '');
  }
  writeDurably(join(record, 'paths'), Object.keys(files).join('\n'));
  for (const [path, content] of Object.entries(files)) {
    replace(worktree, path, (target) => writeFileSync(target, content, { mode: 0o600, flag: 'wx' }));
  }
}

/** Puts the worktree's own files back. Safe to repeat, and to call when nothing was injected. */
export function restoreInjected(worktree: string): void {
  const paths = injectedPaths(worktree);
  const record = recordOf(worktree);
  if (!record || paths.length === 0) return;
  for (const path of paths) {
    // Somebody may have edited it meanwhile.
    keepCopy(worktree, path, join(record, 'lent', path));
    replace(worktree, path, (target) => copyIfPresent(join(record, 'own', path), target));
    // Only an empty folder goes.
    for (let folder = dirname(path); folder !== '.'; folder = dirname(folder))
      orElse(() => atEntry(worktree, folder, rmdirSync), null);
  }
  rmSync(join(record, 'paths'), { force: true });
}

export function injectedPaths(worktree: string): string[] {
  const record = recordOf(worktree);
  const text = record && readIfPresent(join(record, 'paths'));
  if (!record || text === null) return [];
  // A list that was cut short would name other files, and a file's name cannot be. Older records have only the list.
  const names = entriesOf(join(record, 'names')).map(({ name }) => decodeURIComponent(name));
  return names.length > 0 ? names : text.split('\n').filter((path) => /^[^\0]+$/.test(path));
}

/** A file that was put back has a new stamp, though nobody has changed it. */
export function isAsRestored(worktree: string, path: string): boolean {
  const record = recordOf(worktree);
  const own = record && readIfPresent(join(record, 'own', path));
  return own !== null && own === readIfPresent(join(worktree, path));
}

function recordOf(worktree: string): string | null {
  const gitFolder = linkOf(worktree);
  return gitFolder && existsSync(gitFolder) ? join(gitFolder, 'klique', 'lent') : null;
}

/** Writing through a link would change the file that it points to. */
function replace(worktree: string, path: string, write: (target: string) => void): void {
  makeWithin(worktree, dirname(path));
  atEntry(worktree, path, (target) => {
    rmSync(target, { force: true });
    write(target);
  });
}

function keepCopy(worktree: string, path: string, copy: string): void {
  mkdirSync(dirname(copy), { recursive: true });
  atEntry(worktree, path, (from) => copyIfPresent(from, copy));
}

function copyIfPresent(from: string, to: string): void {
  const stats = lstatSync(from, { throwIfNoEntry: false });
  if (!stats) return;
  rmSync(to, { force: true });
  const content = stats.isFile() && readPlain(from, undefined, constants.O_NOFOLLOW);
  // It is synced, since the original is about to go.
  if (content) writeFileSync(to, content, { mode: stats.mode, flag: 'wx', flush: true });
  else if (stats.isSymbolicLink()) symlinkSync(readlinkSync(from), to);
}
