import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { sweepFolder } from '../../engine/clean/temp-files.ts';
import { isIndexWhole } from '../../system/git/damage.ts';
import { Git } from '../../system/git/git.ts';
import { isLinked } from '../../system/git/git-folders.ts';
import { unpinTree } from '../../system/git/saved.ts';
import { dirtySubmodules, fillSubmodules } from '../../system/git/submodules.ts';
import { gitFolderOf, scratchFolderOf } from '../../system/git/trees/private-index.ts';
import { emptyFolders } from '../../system/git/trees/restore.ts';
import { takeSnapshot } from '../../system/git/trees/snapshot.ts';
import { type CommandOptions, runCommand } from '../../system/runner.ts';
import { commandOptions, requireSuccess, runLoggedGit, type WorktreeContext, worktreeGit } from '../context.ts';
import { fillWorktree, registerWorktree, runPostCheckout } from '../create.ts';
import { recordCopies } from '../private-files.ts';
import { beyondRepair, type Known, repairWorktree } from '../repair.ts';
import { withoutCheckoutLinks } from './checkout-links.ts';
import { copyLocalFiles, copyMissingHooks } from './local-files.ts';
import { requireOwnCode } from './own-code.ts';
import { beginSetup, hasSetupRecord, isSettingUp, pinSetup, readSetup, type SetupRecord } from './record.ts';

export interface SetUp extends Known {
  commands: readonly string[];
  /** False where no check will run, as for an instance. */
  isChecked?: boolean;
  /** The run's other worktrees. A task may have fetched a submodule's commit into one. */
  siblings?(): string[];
  /** Wraps the running of the commands. */
  around?(act: () => Promise<void>): Promise<void>;
  /** Makes the branch exist, and sees that no other worktree has it. */
  readyBranch(checkout: Git): Promise<void>;
}

/** Makes the worktree and sets it up, unless that is done. The caller writes the mark of a new one. */
export async function ensureWorktree(
  site: WorktreeContext,
  { commands, pin, readyBranch, isChecked = true, siblings = () => [], around = (act) => act(), ...last }: SetUp,
): Promise<{ setup: SetupRecord; isNew: boolean }> {
  const { worktree } = site;
  const checkout = new Git(site.repo, site.env);
  await repairWorktree(site, { pin, ...last });
  const known = existsSync(worktree) && readSetup(worktree);
  if (existsSync(worktree)) sweepFolder(scratchFolderOf(worktree));
  if (known) return { setup: known, isNew: false };
  const isRetry = existsSync(worktree);
  if (!isRetry) {
    await readyBranch(checkout);
    await unpinTree(checkout, pin);
    await registerWorktree(site, worktree, [site.branch]);
    beginSetup(worktree);
  }
  // git writes the index last, so without one it has yet to fill the worktree.
  const isFilled = await isIndexWhole(checkout.at(worktree));
  // Whatever is in the worktree now will count as set-up's, so it must not be anybody's work.
  if (hasSetupRecord(worktree) || (!isFilled && !isSettingUp(worktree)))
    throw beyondRepair(worktree, "the record that tells set-up's files from the work is lost");
  if (!isFilled) {
    rmSync(join(gitFolderOf(worktree), 'index'), { force: true });
    await fillWorktree(site, worktree);
  }
  if (isSettingUp(worktree)) await runPostCheckout(site);

  const git = worktreeGit(site);
  const sources = [checkout, ...siblings().map((folder) => checkout.at(folder))];
  await fillSubmodules(sources, git, (where, args) => runLoggedGit(site, where, args, 'Fetching a submodule'));
  const earlier = siblings().flatMap((folder) => (isLinked(folder) && readSetup(folder)?.copied) || []);
  const brought = await copyLocalFiles(
    checkout,
    worktree,
    earlier.flatMap(({ path, isByKlique }) => (isByKlique ? path : [])),
  );
  const run = () => around(() => runSetUp(site, commands));
  await (isRetry ? withoutCheckoutLinks(git, site.repo, run) : run());
  await copyMissingHooks(checkout, worktree);
  if (isChecked) await requireOwnCode(site);

  const { whole, nested } = await takeSnapshot(git);
  const before = await git.run(['rev-parse', 'HEAD^{tree}']);
  const setup = {
    before,
    after: whole,
    nested,
    dirty: await dirtySubmodules(git),
    empty: await emptyFolders(git),
    copied: await recordCopies(checkout, git, brought),
  };
  await pinSetup(git, pin, setup);
  return { setup, isNew: true };
}

async function runSetUp(site: WorktreeContext, commands: readonly string[]): Promise<void> {
  for (const [index, command] of commands.entries()) {
    site.note(`Setting up the worktree: ${command}`);
    const options = setUpOptions(site, `setup-${index + 1}.log`);
    requireSuccess(`The set-up command "${command}"`, await runCommand(command, options), options);
  }
}

export function setUpOptions(site: WorktreeContext, logName: string): CommandOptions {
  return commandOptions({ ...site, env: { ...site.env, KLIQUE_CHECKOUT: site.repo } }, site.worktree, logName);
}
