import { rm } from 'node:fs/promises';
import { resolve } from 'node:path';
import { type Git, NO_HOOKS } from '../git.ts';
import { requireOwnWorktree } from './links.ts';

const WHAT = 'Making the worktree';

export type StartPoint = { branch: string } | { commit: string };

/** Adds a worktree with no files yet. No hook and no filter runs. */
export function addEmptyWorktree(checkout: Git, path: string, at: StartPoint): Promise<void> {
  const start = 'branch' in at ? [at.branch] : ['--detach', at.commit];
  // The second --force is for a folder that is gone, whose entry a killed git left locked.
  return checkout.runLogged(
    [...NO_HOOKS, 'worktree', 'add', '--force', '--force', '--no-checkout', path, ...start],
    WHAT,
  );
}

export function checkOutFiles(git: Git): Promise<void> {
  return git.runLogged([...NO_HOOKS, 'reset', '--hard', '--quiet', '--no-recurse-submodules'], WHAT);
}

/** Saves nothing, so it is only for a worktree that holds no work, or whose work has been saved. */
export async function removeWorktree(checkout: Git, path: string): Promise<void> {
  requireOwnWorktree(checkout.folder, path);
  // With the folder gone first, git lets go even of a worktree that was only half made.
  await rm(path, { recursive: true, force: true });
  await checkout.attempt(['worktree', 'remove', '--force', '--force', path]);
}

/** For a worktree whose folder is gone. One that is locked stays on git's list. */
export async function forgetWorktree(checkout: Git, path: string): Promise<void> {
  await checkout.attempt(['worktree', 'remove', '--force', path]);
}

export async function hooksFolderOf(git: Git): Promise<string> {
  return resolve(git.folder, await git.run(['rev-parse', '--git-path', 'hooks']));
}
