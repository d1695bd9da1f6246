import { lstatSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stampOf } from '../shell/files.ts';
import { lentPaths } from '../shell/lent-files.ts';
import { changedPaths, changesBetween, RAW, readablePath } from './diff.ts';
import { type Git, gitFailure } from './git.ts';
import { editTree, gitFolderOf, stageTree, withPrivateIndex } from './private-index.ts';
import type { SetupMark } from './setup-mark.ts';

// A sparse checkout would refuse the files that were written outside it.
const NOT_SPARSE = ['-c', 'core.sparseCheckout=false'];
const ADD_ALL = [...NOT_SPARSE, 'add', '--all'];

export interface Snapshot {
  /** Every file that git does not ignore. */
  whole: string;
  /** Repositories inside the worktree that are not submodules. No tree can hold their files. */
  nested: string[];
}

/** By worktree, the stamp of an index that hides no edit. Listing a large one takes as long as the snapshot. */
const plainIndexes = new Map<string, string>();

export async function takeSnapshot(git: Git): Promise<Snapshot> {
  const stamp = stampOf(join(gitFolderOf(git.folder), 'index'));
  return withPrivateIndex(git, async (index) => {
    if (plainIndexes.get(git.folder) !== stamp && !(await revealHiddenEdits(index)))
      plainIndexes.set(git.folder, stamp);
    // Before the files are read, since they may be given back meanwhile.
    const lent = lentPaths(git.folder);
    const { code, stderr } = await index.attempt(ADD_ALL);
    if (code === 0 && !stderr.includes('embedded git repository')) {
      return { whole: await writeTree(index, lent), nested: [] };
    }
    return snapshotAroundNested(git, stderr, lent);
  });
}

/** The task's share of a snapshot: each path that only set-up changed is as the base has it. */
export async function withoutSetup(git: Git, whole: string, base: string, setup: SetupMark): Promise<string> {
  const bySetup = await changesBetween(git, setup.before, setup.after);
  if (bySetup.length === 0) return whole;
  const [byTask, byEarlierTasks] = await Promise.all([
    changedPaths(git, setup.after, whole),
    changedPaths(git, setup.before, base),
  ]);
  const untouched = bySetup.filter(({ path }) => !byTask.has(path) && !byEarlierTasks.has(path));
  return editTree(
    git,
    whole,
    untouched.map(({ path, before }) => ({ path, ...before })),
  );
}

/** The inverse of `withoutSetup`: what the worktree holds when it has this tree and has been set up. */
export async function withSetup(git: Git, tree: string, setup: SetupMark): Promise<string> {
  const [bySetup, since] = await Promise.all([
    changesBetween(git, setup.before, setup.after),
    changedPaths(git, setup.before, tree),
  ]);
  return editTree(
    git,
    tree,
    bySetup.filter(({ path }) => !since.has(path)).map(({ path, after }) => ({ path, ...after })),
  );
}

export interface Restoration {
  /** The tree that the worktree is to hold. */
  target: string;
  /** The snapshot that was saved just before. Only what it holds may be deleted. */
  saved: string;
  /** Nested repositories that stay where they are. */
  keep: readonly string[];
  /** Gets what has to go and is in no snapshot: nested repositories, and files that only the undone rules ignored. */
  aside: string;
}

/**
 * Makes the worktree's files those of a tree, and says whether anything was moved aside.
 * The ignore rules come back before anything is cleaned, so an emptied .gitignore costs no ignored file.
 */
export function restoreFiles(git: Git, { target, saved, keep, aside }: Restoration): Promise<boolean> {
  return withPrivateIndex(git, async (index) => {
    await revealHiddenEdits(index);
    await stageTree(index, target);
    await index.attempt(['update-index', '-q', '--refresh']);
    const input = await index.run(['diff-files', '--name-only', '--ignore-submodules', '-z'], RAW);
    await index.run(['checkout-index', '--force', '-z', '--stdin'], { input, ...RAW });

    const deletable = await changedPaths(git, target, saved);
    const unsaved = (await index.list(['ls-files', '--others', '--exclude-standard', '-z'], RAW))
      .filter((path) => !deletable.has(path))
      .map((path) => readablePath(path).replace(/\/$/, ''))
      .filter((path) => !keep.includes(path));
    for (const path of unsaved) {
      mkdirSync(dirname(join(aside, path)), { recursive: true });
      renameSync(join(git.folder, path), join(aside, path));
    }
    await index.run(['clean', '-fdq']);
    return unsaved.length > 0;
  });
}

/** The untracked folders that hold no file. `restoreFiles` removes them. */
export async function emptyFolders(git: Git): Promise<string[]> {
  const within = (folder: string): string[] => {
    const entries = readdirSync(join(git.folder, folder), { withFileTypes: true });
    if (entries.length === 0) return [folder];
    return entries.every((entry) => entry.isDirectory())
      ? entries.flatMap(({ name }) => within(join(folder, name)))
      : [];
  };
  const untracked = await git.list(['ls-files', '--others', '--exclude-standard', '--directory', '-z']);
  return untracked.filter((path) => path.endsWith('/')).flatMap(within);
}

/** With assume-unchanged or skip-worktree, the checks would see an edit that the commit lacks. Says whether there are any. */
async function revealHiddenEdits(index: Git): Promise<boolean> {
  const listing = await index.run([...NOT_SPARSE, 'ls-files', '-v', '-z'], RAW);
  if (!/(?:^|\0)[hSs] /.test(listing)) return false;
  const lines = listing.split('\0');
  const tagged = (tag: RegExp) => lines.filter((line) => tag.test(line)).map((line) => line.slice(2));
  const clear = async (flag: string, paths: readonly string[]) => {
    if (paths.length > 0)
      await index.run([...NOT_SPARSE, 'update-index', flag, '-z', '--stdin'], {
        input: `${paths.join('\0')}\0`,
        ...RAW,
      });
  };
  const skipped = tagged(/^[Ss] /);
  // What a sparse checkout leaves out has not been deleted.
  const isSparse = skipped.length > 0 && (await index.ask(['config', '--bool', 'core.sparseCheckout'])) === 'true';
  const isPresent = (path: string) => lstatSync(join(index.folder, readablePath(path)), { throwIfNoEntry: false });
  await clear('--no-assume-unchanged', tagged(/^[hs] /));
  await clear('--no-skip-worktree', isSparse ? skipped.filter(isPresent) : skipped);
  return true;
}

/** A file that is lent to an agent counts as unchanged. */
async function writeTree(index: Git, lent: readonly string[]): Promise<string> {
  if (lent.length > 0) await index.run(['reset', '-q', 'HEAD', '--', ...lent]);
  return index.run(['write-tree']);
}

function snapshotAroundNested(git: Git, firstError: string, lent: readonly string[]): Promise<Snapshot> {
  return withPrivateIndex(git, async (index) => {
    const untracked = await index.list(['ls-files', '--others', '--exclude-standard', '-z']);
    const nested = untracked.filter((path) => path.endsWith('/')).map((path) => path.slice(0, -1));
    if (nested.length === 0) throw gitFailure(['add'], git.folder, firstError);
    await revealHiddenEdits(index);
    await index.run([...ADD_ALL, '--', '.', ...nested.map((path) => `:(exclude,literal)${path}`)]);
    return { whole: await writeTree(index, lent), nested };
  });
}
