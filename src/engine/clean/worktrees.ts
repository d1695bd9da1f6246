import { existsSync, mkdirSync, realpathSync, rmdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { runIdOf } from '../../store/home.ts';
import { folderSize } from '../../system/folder-size.ts';
import { entriesOf, foldersIn } from '../../system/folders.ts';
import { listCheckouts } from '../../system/git/checkout.ts';
import { listFiles } from '../../system/git/files.ts';
import type { Git } from '../../system/git/git.ts';
import { findUnfinished } from '../../system/git/refs/head.ts';
import { gitFolderOf } from '../../system/git/trees/private-index.ts';
import { removeWorktree } from '../../system/git/worktrees/commands.ts';
import { repairIndex } from '../../system/git/worktrees/damage.ts';
import { registeredWorktrees, requireOwnWorktree, requireRepository } from '../../system/git/worktrees/links.ts';
import { SCRATCH_SUFFIX } from '../../worktree/create.ts';
import { innerWork, measureWorktree, submoduleWork } from '../../worktree/inner-repositories.ts';
import { WorktreeLease } from '../../worktree/lease.ts';
import { isOnBranch, readWork, saveUnsaved } from '../../worktree/save.ts';
import { readSetup } from '../../worktree/setup/record.ts';
import { lockPathOf } from '../loop/op.ts';
import type { Candidate, Sweep, Verdict } from './sweep.ts';

interface Listed {
  path: string;
  branch: string | null;
  /** A checkout that lists it. Null when none does. */
  checkout: Git | null;
}

/** The runs' worktrees: the folders that are there, and those that git still lists though they were deleted. */
export async function worktrees(sweep: Sweep): Promise<Candidate[]> {
  const root = realpathSync(sweep.home.worktrees);
  const found = new Map<string, Listed>(
    sweep.worktreePaths().map((path) => [path, { path, branch: null, checkout: null }]),
  );
  for (const checkout of sweep.repos().map((repo) => sweep.git(repo))) {
    for (const { path, branch } of await listCheckouts(checkout).catch(() => [])) {
      // With a detached HEAD, a deleted one is in nobody's way, and may be all that holds a commit.
      const isOurs = dirname(dirname(path)) === root && (branch !== null || found.has(path));
      if (isOurs) found.set(path, { path, branch, checkout });
    }
  }
  return [...found.values()].flatMap((worktree): Candidate[] => {
    const { path, branch, checkout } = worktree;
    const repo = sweep.entryOf(runIdOf(path))?.repo ?? checkout?.folder ?? null;
    const label = branch ?? basename(path);
    return sweep.includes(repo)
      ? [{ kind: 'worktree', name: path, repo, label, inspect: () => inspect(sweep, worktree) }]
      : [];
  });
}

/** Shown for their size. `klique kill` is what removes one. */
export async function instanceFolders(sweep: Sweep): Promise<Candidate[]> {
  const { home, stored } = sweep;
  return foldersIn(home.path('instances')).flatMap((name): Candidate[] => {
    const id = basename(name);
    const { repo = null, title = id } = stored.instances.find((instance) => instance.id === id) ?? {};
    const stays = sweep.whyInUse(id) ?? `klique kill could not save all of its work; look in ${name}`;
    const inspect = async () => ({ facts: { bytes: await folderSize(name), stays } });
    return sweep.includes(repo) ? [{ kind: 'instance', name, repo, label: title, inspect }] : [];
  });
}

async function inspect(sweep: Sweep, { path, branch, checkout }: Listed): Promise<Verdict> {
  const id = runIdOf(path);
  const { bytes, links } = await measureWorktree(path);
  const stay = (stays: string) => ({ facts: { bytes, stays } });
  const inUse = sweep.whyInUse(id);
  if (inUse) return stay(inUse);
  if (!checkout) return stay(`no repository lists it, so its work cannot be saved; look in ${path}, then delete it`);
  if (`${sweep.scope.cwd}/`.startsWith(`${path}/`)) return stay('you are in it');

  requireOwnWorktree(checkout.folder, path);
  const git = checkout.at(path);
  const isThere = existsSync(path);
  const listed = registeredWorktrees(requireRepository(checkout.folder)).find(({ worktree }) => worktree === path);
  const gitFolder = isThere ? gitFolderOf(path) : listed?.gitFolder;
  if (!gitFolder) throw new Error(`git has no record of ${path}.`);
  // No agent has been in one of these, and its merge is klique's own.
  const isScratch = isThere && path.endsWith(SCRATCH_SUFFIX) && !readSetup(path);
  if (!isScratch && existsSync(join(gitFolder, 'locked'))) return stay('it is locked; git worktree unlock lets it go');
  const hasWork = isThere && !isScratch;
  if (hasWork && readSetup(path)) await repairIndex(git, 'HEAD');
  const obstacle =
    (hasWork && ((await unfinishedIn(git)) ?? (await innerWork(git, links, checkout)))) ||
    (await submoduleWork(checkout, gitFolder, checkout));
  if (obstacle) return stay(`${obstacle}; look in ${isThere ? path : gitFolder}`);

  const ignored = hasWork ? await listFiles(git, 'ignored folders') : [];
  const unsavedWork = async () => {
    const work = hasWork && (await readWork(git));
    return work && !(await isOnBranch(git, work)) && work;
  };
  const notes = (await unsavedWork()) ? ['It has work that is on no branch, which is saved first.'] : [];
  return {
    facts: { bytes, ignored, notes },
    remove: () =>
      whileIdle(sweep, isScratch ? path.slice(0, -SCRATCH_SUFFIX.length) : path, async () => {
        const unsaved = await unsavedWork();
        const reason = `${branch ?? basename(path)} — what its worktree held when it was cleaned away`;
        const commit = unsaved && (await saveUnsaved(git, unsaved, `${id}/cleaned`, reason));
        await removeWorktree(checkout, path);
        if (existsSync(dirname(path)) && entriesOf(dirname(path)).length === 0) rmdirSync(dirname(path));
        return { notes: commit ? [`Its work is saved: klique recover ${commit}`] : [] };
      }),
  };
}

async function unfinishedIn(git: Git): Promise<string | null> {
  const unfinished = await findUnfinished(git);
  return unfinished === 'conflict'
    ? 'it has unresolved conflicts'
    : unfinished && `a git ${unfinished} is unfinished in it`;
}

/** `klique fix` can wake a finished run at any moment. Its first op then waits for this lock, and makes a new worktree. */
async function whileIdle<T>(sweep: Sweep, path: string, remove: () => Promise<T>): Promise<T | { stays: string }> {
  const id = runIdOf(path);
  mkdirSync(sweep.home.run(id), { recursive: true, mode: 0o700 });
  const lease = await WorktreeLease.tryTake(lockPathOf(sweep.home, id, path), sweep.scope.env);
  if (!lease) return { stays: 'a git command is still at work in it' };
  try {
    const stays = sweep.whyInUse(id);
    return stays ? { stays } : await remove();
  } finally {
    await lease.release();
  }
}
