import { existsSync, rmSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stampOf } from '../system/files.ts';
import { entriesOf } from '../system/folders.ts';
import { listCheckouts } from '../system/git/checkout.ts';
import { gitFolderOf } from '../system/git/trees/private-index.ts';
import { requireRepository } from '../system/git/worktrees/links.ts';
import { gitsIn } from '../system/processes/running-gits.ts';
import { isRunning } from '../system/processes/table.ts';
import type { Worktree } from './worktree.ts';

// An editor's built-in git is no process of that name, but it holds a lock for a moment only.
const MIN_WAIT_MS = 1000;
const MAX_WAIT_MS = 5000;
const LOOK_MS = 20;
/** The repositories in which this engine has left no lock on klique's refs. */
const swept = new Set<string>();
/** By lock, the gits that outlasted a wait. While one lives, as a pager may, another wait would only cost time. */
const outwaited = new Map<string, number[]>();

/**
 * Removes the locks that a killed git left on what is klique's own: this worktree, its branch and klique's refs.
 * Any other lock is the person's to judge, and git's error names it.
 */
export async function clearStaleLocks(worktree: Worktree): Promise<void> {
  const { repo, branch, checkout } = worktree;
  const common = requireRepository(repo);

  const gitFolders = existsSync(join(worktree.path, '.git')) ? [gitFolderOf(worktree.path)] : [];
  const own = gitFolders.flatMap(locksIn);
  const ofIndex = own.filter((path) => basename(path) === 'index.lock');
  if (ofIndex.length > 0) await clear(worktree, ofIndex, [worktree.path]);
  // Only klique's own git writes klique's refs, and that is killed only together with an engine.
  const ofRefs = swept.has(repo) ? [] : locksUnder(join(common, 'refs'));
  const ofKlique = ofRefs.filter((path) => /^refs\/(heads\/|remotes\/[^/]+\/)?klique\//.test(relative(common, path)));
  // A git in any checkout may hold these, as `git gc` does with each worktree's HEAD.
  const shared = [
    ...own.filter((path) => !ofIndex.includes(path)),
    ...ofKlique,
    ...[
      // A git that deletes a ref holds these along with the ref's own lock.
      ...(ofKlique.length > 0 ? ['packed-refs.lock', 'packed-refs.new'].map((name) => join(common, name)) : []),
      join(common, 'refs', 'heads', `${branch}.lock`),
      // With reftable storage one lock guards all refs, klique's among them, and git's error does not name it.
      ...[common, ...gitFolders].map((folder) => join(folder, 'reftable', 'tables.list.lock')),
    ].filter((path) => existsSync(path)),
  ];
  if (shared.length > 0)
    await clear(worktree, shared, [common, ...(await listCheckouts(checkout)).map(({ path }) => path)]);
  if (!shared.some((path) => existsSync(path))) swept.add(repo);
}

/** A lock's owner is among the gits that run as the lock is seen. One that outlasts them all has no owner. */
async function clear({ abort, note }: Worktree, locks: readonly string[], places: readonly string[]): Promise<void> {
  let left = [...new Set(locks)].map((path) => ({ path, stamp: stampOf(path) }));
  left = left.filter(({ path, stamp }) => !outwaited.get(`${path} ${stamp}`)?.some(isRunning));
  if (left.length === 0) return;
  let suspects = await gitsIn(places);
  for (let waitedMs = 0; waitedMs < MIN_WAIT_MS || suspects.length > 0; waitedMs += LOOK_MS) {
    if (left.length === 0 || waitedMs > MAX_WAIT_MS) {
      for (const { path, stamp } of left) outwaited.set(`${path} ${stamp}`, suspects);
      return;
    }
    await sleep(LOOK_MS, null, { signal: abort });
    suspects = suspects.filter(isRunning);
    left = left.filter(({ path, stamp }) => existsSync(path) && stampOf(path) === stamp);
  }
  for (const { path } of left) {
    rmSync(path, { force: true });
    note(`Removed ${path}, which a git that was killed had left behind.`);
  }
}

function locksIn(folder: string): string[] {
  return entriesOf(folder).flatMap(({ name }) => (name.endsWith('.lock') ? join(folder, name) : []));
}

function locksUnder(folder: string): string[] {
  const inner = entriesOf(folder).filter((entry) => entry.isDirectory());
  return [...locksIn(folder), ...inner.flatMap(({ name }) => locksUnder(join(folder, name)))];
}
