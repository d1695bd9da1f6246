import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { KliqueError } from '../errors.ts';
import { readIfPresent, syncToDisk, writeDurably } from './files.ts';
import { entriesOf } from './folders.ts';
import { linkOf } from './git/worktrees/links.ts';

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
    copyIfPresent(join(worktree, path), join(record, 'own', path));
    writeFileSync(join(record, 'names', encodeURIComponent(path)), '');
  }
  writeDurably(join(record, 'paths'), Object.keys(files).join('\n'));
  for (const [path, content] of Object.entries(files)) {
    const target = join(worktree, path);
    mkdirSync(dirname(target), { recursive: true });
    // Writing through a link would change the file that it points to.
    rmSync(target, { force: true });
    writeFileSync(target, content, { mode: 0o600 });
  }
}

/** Puts the worktree's own files back. Safe to repeat, and to call when nothing was injected. */
export function restoreInjected(worktree: string): void {
  const paths = injectedPaths(worktree);
  const record = recordOf(worktree);
  if (!record || paths.length === 0) return;
  for (const path of paths) {
    // Somebody may have edited it meanwhile.
    copyIfPresent(join(worktree, path), join(record, 'lent', path));
    rmSync(join(worktree, path), { force: true });
    copyIfPresent(join(record, 'own', path), join(worktree, path));
    for (let folder = dirname(path); folder !== '.' && isEmpty(join(worktree, folder)); folder = dirname(folder)) {
      rmdirSync(join(worktree, folder));
    }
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

function copyIfPresent(from: string, to: string): void {
  if (!lstatSync(from, { throwIfNoEntry: false })) return;
  rmSync(to, { force: true });
  cpSync(from, to, { verbatimSymlinks: true });
  // The original is about to go.
  if (lstatSync(to).isFile()) syncToDisk(to);
}

function isEmpty(folder: string): boolean {
  return existsSync(folder) && readdirSync(folder).length === 0;
}
