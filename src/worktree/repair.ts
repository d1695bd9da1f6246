import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { KliqueError } from '../errors.ts';
import { statsOf } from '../system/folders.ts';
import { listCheckouts } from '../system/git/checkout.ts';
import { shareFilterState } from '../system/git/filters/state.ts';
import { attachHead } from '../system/git/refs/refs.ts';
import { gitFolderOf } from '../system/git/trees/private-index.ts';
import { removeWorktree } from '../system/git/worktrees/commands.ts';
import { hasHead, repairBranch, repairIndex, repairKliqueRefs, writeHead } from '../system/git/worktrees/damage.ts';
import { findGitFolder, isLinked, link, requireRepository } from '../system/git/worktrees/links.ts';
import { relinkSubmodules } from '../system/git/worktrees/submodules.ts';
import { registerWorktree } from './create.ts';
import { isSettingUp, outdateSetup, pinnedSetup, readSetup, writeSetup } from './setup/record.ts';
import { clearStaleLocks } from './stale-locks.ts';
import type { Worktree } from './worktree.ts';

/** The repositories whose refs this engine has looked at. No engine outlives a power cut. */
const inspected = new Set<string>();

/** The commit that a worktree's files build on, and their tree when it was last checked. */
export interface Known {
  base?: string | null;
  tree?: string | null;
}

/**
 * Rebuilds what git and klique keep about a path, after a power cut, `git worktree prune` or a move of the
 * repository. None of its files changes. Where nothing is damaged it starts no process.
 */
export async function repairWorktree(worktree: Worktree, known: Known = {}): Promise<void> {
  const { path, branch, checkout } = worktree;
  const common = requireRepository(worktree.repo);
  if (await repairBranch(checkout, branch, known.base)) {
    worktree.note(`The branch ${branch} was damaged, as by a power cut, and is back on its last known commit.`);
  }
  if (hasNoFiles(path) && !(isLinked(path) && readSetup(path))) await removeWorktree(checkout, path);
  if (statsOf(join(path, '.git'))?.isFile() && !isLinked(path)) await relink(worktree, common, known);
  await clearStaleLocks(worktree);
  if (!inspected.has(common)) await repairKliqueRefs(checkout);
  inspected.add(common);
  if (!existsSync(path)) return;

  if (!hasHead(path)) await restoreHead(worktree, known);
  if (!readSetup(path) && (isSettingUp(path) || !(await restoreSetup(worktree)))) return;
  if (await repairIndex(worktree.git, known.tree ?? 'HEAD')) {
    worktree.note(`The index of ${path} was lost or damaged, and has been made again. No file has changed.`);
  }
}

async function relink(worktree: Worktree, common: string, known: Known): Promise<void> {
  const { path, git } = worktree;
  const found = findGitFolder(common, path);
  if (found) link(path, found);
  else await registerAgain(worktree, known);
  if (!(await relinkSubmodules(git, gitFolderOf(path)))) {
    // Without its HEAD, nothing says which of a submodule's files are work.
    if (!found) rmSync(gitFolderOf(path), { recursive: true, force: true });
    throw beyondRepair(path, 'git no longer has the repositories of its submodules');
  }
  worktree.note(`git had lost track of ${path}, which is linked to the repository again. No file has changed.`);
}

/** git adds no worktree in a folder that has files, so this one takes over the git folder of an empty one. */
async function registerAgain(worktree: Worktree, known: Known): Promise<void> {
  const { checkout } = worktree;
  const empty = `${worktree.path}-relinked`;
  await removeWorktree(checkout, empty);
  await registerWorktree(worktree, empty, { commit: await lastCommit(worktree, known) });
  const gitFolder = gitFolderOf(empty);
  await shareFilterState(checkout, gitFolder);
  link(worktree.path, gitFolder);
  rmSync(empty, { recursive: true });
  await returnToBranch(worktree);
  outdateSetup(worktree.path);
}

async function restoreHead(worktree: Worktree, known: Known): Promise<void> {
  writeHead(worktree.path, await lastCommit(worktree, known));
  await returnToBranch(worktree);
}

async function lastCommit(worktree: Worktree, { base }: Known): Promise<string> {
  const { checkout } = worktree;
  const commit = base ? await checkout.resolve(`${base}^{commit}`) : await checkout.tipOf(worktree.branch);
  if (commit) return commit;
  throw beyondRepair(worktree.path, `${worktree.repo} lacks the commit that it was on`);
}

/** HEAD stays off a branch that the person has checked out or moved, since the files would seem to undo their commits. */
async function returnToBranch({ git, branch }: Worktree): Promise<void> {
  if ((await listCheckouts(git)).some((checkout) => checkout.branch === branch)) return;
  if ((await git.tipOf(branch)) === (await git.resolve('HEAD'))) await attachHead(git, branch);
}

async function restoreSetup({ path, checkout, setupPin }: Worktree): Promise<boolean> {
  const setup = await pinnedSetup(checkout, setupPin);
  if (setup) writeSetup(path, setup, true);
  return setup !== null;
}

function hasNoFiles(folder: string): boolean {
  return (
    existsSync(folder) &&
    readdirSync(folder, { withFileTypes: true }).every((one) => one.isFile() && one.name === '.git')
  );
}

export function beyondRepair(path: string, why: string): KliqueError {
  return new KliqueError(
    `klique cannot use the worktree ${path}: ${why}. Its files are as they were.`,
    'Move the folder away, then retry. klique makes a new one with the work as it was last checked, and you can copy anything newer back.',
    1,
  );
}
