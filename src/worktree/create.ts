import { accessSync, constants, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { requireFilters } from '../system/git/filters/guard.ts';
import { shareFilterState } from '../system/git/filters/state.ts';
import { Git } from '../system/git/git.ts';
import { requireRepository } from '../system/git/git-folders.ts';
import { gitFolderOf, scratchFolderOf } from '../system/git/trees/private-index.ts';
import { runLocked } from '../system/runner.ts';
import { commandOptions, requireSuccess, runLoggedGit, type WorktreeContext } from './context.ts';

/** Every worktree of klique's is made here, in the steps that `git worktree add` would take at once. */

const NO_HOOKS = ['-c', 'core.hooksPath=/dev/null'];
const WHAT = 'Making the worktree';
/** Ends the name of a worktree that is made for one merge, replay or round of checks. */
export const SCRATCH_SUFFIX = '-scratch';

/** By repository. git reads every worktree's folder when it adds one, and fails on one that is half made. */
const registering = new Map<string, Promise<unknown>>();

/** A worktree on no branch, for which no hook runs. */
export async function addDetachedWorktree(site: WorktreeContext, path: string, commit: string): Promise<void> {
  await registerWorktree(site, path, ['--detach', commit]);
  await fillWorktree(site, path);
}

/** Makes a worktree with no files yet. It runs no hook and no filter, so it holds up no other. */
export async function registerWorktree(site: WorktreeContext, path: string, start: readonly string[]): Promise<void> {
  const checkout = new Git(site.repo, site.env);
  const common = requireRepository(site.repo);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // The second --force is for a folder that is gone, whose entry a killed git left locked.
  const args = [...NO_HOOKS, 'worktree', 'add', '--force', '--force', '--no-checkout', path, ...start];
  const added = (registering.get(common) ?? Promise.resolve()).then(() => runLoggedGit(site, checkout, args, WHAT));
  registering.set(common, Promise.allSettled([added]));
  await added;
}

export async function fillWorktree(site: WorktreeContext, path: string): Promise<void> {
  await shareFilterState(new Git(site.repo, site.env), gitFolderOf(path));
  const git = new Git(path, site.env);
  // Records the filters that the files are about to pass through.
  await requireFilters(git);
  // Checks in a scratch worktree stand for a clone, which has the files that the person's sparse checkout leaves out.
  const patterns = join(gitFolderOf(path), 'info', 'sparse-checkout');
  if (site.worktree.endsWith(SCRATCH_SUFFIX) && existsSync(patterns)) writeFileSync(patterns, '/*\n');
  const args = [...NO_HOOKS, 'reset', '--hard', '--quiet', '--no-recurse-submodules'];
  await runLoggedGit(site, git, args, WHAT);
}

/** As git runs it for a new worktree: once, from the checkout, with zeros in place of the earlier commit. */
export async function runPostCheckout(site: WorktreeContext): Promise<void> {
  const checkout = new Git(site.repo, site.env);
  const hook = resolve(site.repo, await checkout.run(['rev-parse', '--git-path', 'hooks/post-checkout']));
  const started = join(scratchFolderOf(site.worktree), 'post-checkout-started');
  if (!isExecutable(hook) || existsSync(started)) return;
  const head = await checkout.at(site.worktree).run(['rev-parse', 'HEAD']);
  const job = commandOptions(site, site.worktree, 'post-checkout.log');
  const options = { ...job, env: { ...job.env, GIT_TERMINAL_PROMPT: '0' } };
  writeFileSync(started, '');
  const result = await runLocked([hook, '0'.repeat(head.length), head, '1'], site.lock, options);
  requireSuccess('The post-checkout hook', result, options);
}

/** Saves nothing, so it is only for a worktree that holds no work, or whose work has been saved. */
export async function dropWorktree(checkout: Git, path: string): Promise<void> {
  // With the folder gone first, git lets go even of a worktree that was only half made.
  await rm(path, { recursive: true, force: true });
  await checkout.attempt(['worktree', 'remove', '--force', '--force', path]);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    // git passes over a hook that is missing or cannot be run.
    return false;
  }
}
