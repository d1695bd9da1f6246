import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { withoutCheckoutLinks } from '../git/checkout-links.ts';
import { Git } from '../git/git.ts';
import { copyLocalFiles, copyMissingHooks } from '../git/local-files.ts';
import { gitFolderOf, scratchFolderOf } from '../git/private-index.ts';
import { emptyFolders } from '../git/restore.ts';
import { pinTree } from '../git/saved.ts';
import { readSetup, type SetupMark } from '../git/setup-mark.ts';
import { takeSnapshot } from '../git/snapshot.ts';
import { dirtySubmodules, fillSubmodules } from '../git/submodules.ts';
import { type JobOptions, runCommand } from '../shell/job.ts';
import { jobOptions, requireSuccess, runSlowGit, type Site, worktreeGit } from './site.ts';
import { clearStaleLocks } from './stale-locks.ts';
import { sweepFolder } from './upkeep/litter.ts';

export interface SetUp {
  commands: readonly string[];
  /** The name under which the tree that set-up leaves is kept from git gc. */
  pin: string;
  /** Makes the branch exist, and sees that no other worktree has it. */
  readyBranch(checkout: Git): Promise<void>;
}

// git reads every worktree's folder when it adds one, and fails on one that is half made.
let adding: Promise<unknown> = Promise.resolve();

/** Makes the worktree and sets it up, unless that is done. The caller writes the mark of a new one. */
export async function ensureWorktree(
  site: Site,
  { commands, pin, readyBranch }: SetUp,
): Promise<{ setup: SetupMark; isNew: boolean }> {
  const { worktree } = site;
  const checkout = new Git(site.repo, site.env);
  await clearStaleLocks(site);
  const known = existsSync(worktree) && readSetup(worktree);
  if (existsSync(worktree)) sweepFolder(scratchFolderOf(worktree));
  if (known) return { setup: known, isNew: false };
  // git writes the index last, so it was killed while filling this one. No agent has been in it.
  if (existsSync(worktree) && !existsSync(join(gitFolderOf(worktree), 'index'))) {
    await checkout.run(['worktree', 'remove', '--force', '--force', worktree]);
  }
  const isRetry = existsSync(worktree);
  if (!isRetry) {
    await readyBranch(checkout);
    mkdirSync(dirname(worktree), { recursive: true, mode: 0o700 });
    const add = () =>
      runSlowGit(site, checkout, ['worktree', 'add', '--force', worktree, site.branch], 'Making the worktree');
    const added = adding.then(add);
    adding = added.catch(() => null);
    await added;
  }

  const git = worktreeGit(site);
  await fillSubmodules(checkout, git, (where, args) => runSlowGit(site, where, args, 'Fetching a submodule'));
  await copyLocalFiles(checkout, worktree);
  const run = () => runSetUp(site, commands);
  await (isRetry ? withoutCheckoutLinks(git, site.repo, run) : run());
  await copyMissingHooks(checkout, worktree);

  const { whole, nested } = await takeSnapshot(git);
  const before = await git.run(['rev-parse', 'HEAD^{tree}']);
  if (whole !== before) await pinTree(git, pin, whole);
  const setup = { before, after: whole, nested, dirty: await dirtySubmodules(git), empty: await emptyFolders(git) };
  return { setup, isNew: true };
}

async function runSetUp(site: Site, commands: readonly string[]): Promise<void> {
  for (const [index, command] of commands.entries()) {
    site.note(`Setting up the worktree: ${command}`);
    const options = setUpOptions(site, `setup-${index + 1}.log`);
    requireSuccess(`The set-up command "${command}"`, await runCommand(command, options), options);
  }
}

export function setUpOptions(site: Site, logName: string): JobOptions {
  return jobOptions({ ...site, env: { ...site.env, KLIQUE_CHECKOUT: site.repo } }, site.worktree, logName);
}
