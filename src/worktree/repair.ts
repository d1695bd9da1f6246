import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { KliqueError } from '../errors.ts';
import { statsOf } from '../system/folders.ts';
import { listCheckouts } from '../system/git/checkout.ts';
import { hasHead, repairBranch, repairIndex, repairKliqueRefs, writeHead } from '../system/git/damage.ts';
import { shareFilterState } from '../system/git/filters/state.ts';
import { Git } from '../system/git/git.ts';
import { findGitFolder, isLinked, link, requireRepository } from '../system/git/git-folders.ts';
import { relinkSubmodules } from '../system/git/submodules.ts';
import { gitFolderOf } from '../system/git/trees/private-index.ts';
import { checkoutGit, type WorktreeContext } from './context.ts';
import { dropWorktree, registerWorktree } from './create.ts';
import { isSettingUp, outdateSetup, pinnedSetup, readSetup, writeSetup } from './setup/record.ts';
import { clearStaleLocks } from './stale-locks.ts';

/** The repositories whose refs this engine has looked at. No engine outlives a power cut. */
const inspected = new Set<string>();

/** What klique knows of a worktree apart from its git folder. */
export interface Known {
  /** The name under which what set-up did is kept in git. */
  pin: string;
  /** The commit that its files build on, and their tree when it was last checked. */
  base?: string | null;
  tree?: string | null;
}

/**
 * Rebuilds what git and klique keep about a worktree, after a power cut, `git worktree prune` or a move of the
 * repository. None of its files changes. Where nothing is damaged it starts no process.
 */
export async function repairWorktree(site: WorktreeContext, known: Known): Promise<void> {
  const { worktree, branch } = site;
  const checkout = checkoutGit(site);
  const common = requireRepository(site.repo);
  if (await repairBranch(checkout, branch, known.base)) {
    site.note(`The branch ${branch} was damaged, as by a power cut, and is back on its last known commit.`);
  }
  if (hasNoFiles(worktree) && !(isLinked(worktree) && readSetup(worktree))) await dropWorktree(checkout, worktree);
  if (statsOf(join(worktree, '.git'))?.isFile() && !isLinked(worktree)) await relink(site, common, known);
  await clearStaleLocks(site);
  if (!inspected.has(common)) await repairKliqueRefs(checkout);
  inspected.add(common);
  if (!existsSync(worktree)) return;

  if (!hasHead(worktree)) await restoreHead(site, known);
  if (!readSetup(worktree) && (isSettingUp(worktree) || !(await restoreSetup(site, known)))) return;
  if (await repairIndex(checkout.at(worktree), known.tree ?? 'HEAD')) {
    site.note(`The index of ${worktree} was lost or damaged, and has been made again. No file has changed.`);
  }
}

async function relink(site: WorktreeContext, common: string, known: Known): Promise<void> {
  const { worktree } = site;
  const git = new Git(worktree, site.env);
  const found = findGitFolder(common, worktree);
  if (found) link(worktree, found);
  else await registerAgain(site, known);
  if (!(await relinkSubmodules(git, gitFolderOf(worktree)))) {
    // Without its HEAD, nothing says which of a submodule's files are work.
    if (!found) rmSync(gitFolderOf(worktree), { recursive: true, force: true });
    throw beyondRepair(worktree, 'git no longer has the repositories of its submodules');
  }
  site.note(`git had lost track of ${worktree}, which is linked to the repository again. No file has changed.`);
}

/** git adds no worktree in a folder that has files, so this one takes over the git folder of an empty one. */
async function registerAgain(site: WorktreeContext, known: Known): Promise<void> {
  const checkout = checkoutGit(site);
  const empty = `${site.worktree}-relinked`;
  await dropWorktree(checkout, empty);
  await registerWorktree(site, empty, ['--detach', await lastCommit(site, known)]);
  const gitFolder = gitFolderOf(empty);
  await shareFilterState(checkout, gitFolder);
  link(site.worktree, gitFolder);
  rmSync(empty, { recursive: true });
  await returnToBranch(site);
  outdateSetup(site.worktree);
}

async function restoreHead(site: WorktreeContext, known: Known): Promise<void> {
  writeHead(site.worktree, await lastCommit(site, known));
  await returnToBranch(site);
}

async function lastCommit(site: WorktreeContext, { base }: Known): Promise<string> {
  const checkout = checkoutGit(site);
  const commit = base
    ? await checkout.resolve(`${base}^{commit}`)
    : await checkout.resolve(`refs/heads/${site.branch}`);
  if (commit) return commit;
  throw beyondRepair(site.worktree, `${site.repo} lacks the commit that it was on`);
}

/** Not if the person has checked it out meanwhile, or moved it: the files would seem to undo its new commits. */
async function returnToBranch(site: WorktreeContext): Promise<void> {
  const git = checkoutGit(site).at(site.worktree);
  const ref = `refs/heads/${site.branch}`;
  if ((await listCheckouts(git)).some(({ branch }) => branch === site.branch)) return;
  if ((await git.resolve(ref)) === (await git.resolve('HEAD'))) await git.run(['symbolic-ref', 'HEAD', ref]);
}

async function restoreSetup(site: WorktreeContext, { pin }: Known): Promise<boolean> {
  const setup = await pinnedSetup(checkoutGit(site), pin);
  if (setup) writeSetup(site.worktree, setup, true);
  return setup !== null;
}

function hasNoFiles(folder: string): boolean {
  return (
    existsSync(folder) &&
    readdirSync(folder, { withFileTypes: true }).every((one) => one.isFile() && one.name === '.git')
  );
}

export function beyondRepair(worktree: string, why: string): KliqueError {
  return new KliqueError(
    `klique cannot use the worktree ${worktree}: ${why}. Its files are as they were.`,
    'Move the folder away, then retry. klique makes a new one with the work as it was last checked, and you can copy anything newer back.',
    1,
  );
}
