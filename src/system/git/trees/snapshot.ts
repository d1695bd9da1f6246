import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { stampOf } from '../../files.ts';
import { injectedPaths } from '../../injected-files.ts';
import { RAW, readablePath } from '../diff/diff.ts';
import { requireFilters } from '../filters/guard.ts';
import { type Git, gitFailure } from '../git.ts';
import { gitFolderOf, withPrivateIndex } from './private-index.ts';

// A sparse checkout would refuse the files that were written outside it.
const NOT_SPARSE = ['-c', 'core.sparseCheckout=false'];
const ADD_ALL = [...NOT_SPARSE, 'add', '--all', '--verbose'];
/** Finder writes one into each folder that the person looks at. */
const ADDED_BY_FINDER = /(?<=^add ')(?:.*\/)?\.DS_Store(?='$)/gm;

export interface Snapshot {
  /** Every file that git does not ignore. */
  whole: string;
  /** Repositories inside the worktree that are not submodules. No tree can hold their files. */
  nested: string[];
}

/** By worktree, the stamp of an index that hides no edit. Listing a large one takes as long as the snapshot. */
const plainIndexes = new Map<string, string>();

export async function takeSnapshot(git: Git): Promise<Snapshot> {
  await requireFilters(git);
  const snapshot = await readFiles(git);
  // The checkout may have been locked meanwhile.
  await requireFilters(git);
  return snapshot;
}

function readFiles(git: Git): Promise<Snapshot> {
  const stamp = stampOf(join(gitFolderOf(git.folder), 'index'));
  return withPrivateIndex(git, async (index) => {
    if (plainIndexes.get(git.folder) !== stamp && !(await revealHiddenEdits(index)))
      plainIndexes.set(git.folder, stamp);
    // These are listed before the files are read, since they may be restored meanwhile.
    const injected = injectedPaths(git.folder);
    const { code, stdout, stderr } = await index.attempt(ADD_ALL);
    if (code === 0 && !stderr.includes('embedded git repository')) {
      return { whole: await writeTree(index, injected, stdout), nested: [] };
    }
    return snapshotAroundNested(git, stderr, injected);
  });
}

/** With assume-unchanged or skip-worktree, the checks would see an edit that the commit lacks. Says whether there are any. */
export async function revealHiddenEdits(index: Git): Promise<boolean> {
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

/** A file that was injected for an agent counts as unchanged, as does Finder's. `added` is what `git add` printed. */
async function writeTree(index: Git, injected: readonly string[], added: string): Promise<string> {
  const unchanged = [...injected, ...(added.match(ADDED_BY_FINDER) ?? []).map((path) => `:(literal)${path}`)];
  if (unchanged.length > 0) await index.run(['reset', '-q', 'HEAD', '--', ...unchanged]);
  return index.run(['write-tree']);
}

function snapshotAroundNested(git: Git, firstError: string, injected: readonly string[]): Promise<Snapshot> {
  return withPrivateIndex(git, async (index) => {
    const untracked = await index.list(['ls-files', '--others', '--exclude-standard', '-z']);
    const nested = untracked.filter((path) => path.endsWith('/')).map((path) => path.slice(0, -1));
    if (nested.length === 0) throw gitFailure(['add'], git.folder, firstError);
    await revealHiddenEdits(index);
    const added = await index.run([...ADD_ALL, '--', '.', ...nested.map((path) => `:(exclude,literal)${path}`)]);
    return { whole: await writeTree(index, injected, added), nested };
  });
}
