import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { unpinTree } from '../../system/git/refs/saved.ts';
import { gitFolderOf, scratchFolderOf } from '../../system/git/trees/private-index.ts';
import { emptyFolders } from '../../system/git/trees/restore.ts';
import { takeSnapshot } from '../../system/git/trees/snapshot.ts';
import { isIndexWhole } from '../../system/git/worktrees/damage.ts';
import { isLinked } from '../../system/git/worktrees/links.ts';
import { dirtySubmodules, fillSubmodules } from '../../system/git/worktrees/submodules.ts';
import { requireSuccess } from '../../system/runner/failure.ts';
import type { Finished } from '../../system/runner/process-group.ts';
import { removeTempFiles } from '../../system/temp-files.ts';
import { fillWorktree, registerWorktree, runPostCheckout } from '../create.ts';
import { recordCopies } from '../private-files.ts';
import { beyondRepair, type Known, repairWorktree } from '../repair.ts';
import type { Worktree } from '../worktree.ts';
import { withoutCheckoutLinks } from './checkout-links.ts';
import { requireNoHiddenLinks } from './hidden-links.ts';
import { copyLocalFiles, copyMissingHooks } from './local-files.ts';
import { requireOwnCode } from './own-code.ts';
import { beginSetup, hasSetupRecord, isSettingUp, pinSetup, readSetup, type SetupRecord } from './record.ts';

export interface Setup extends Known {
  commands: readonly string[];
  /** False where no check will run, as for an instance. */
  isChecked?: boolean;
  /** The run's other worktrees. A task may have fetched a submodule's commit into one. */
  siblings?: readonly string[];
  /** One more thing to try when a command fails. */
  cure?: string;
  /** Wraps the running of the commands. */
  around?(act: () => Promise<void>): Promise<void>;
  /** Makes the branch exist, and sees that no other worktree has it. */
  readyBranch(): Promise<void>;
}

/** Makes the worktree and sets it up, unless that is done. The caller writes the record of a new one. */
export async function ensureWorktree(
  worktree: Worktree,
  { commands, cure, readyBranch, isChecked = true, siblings = [], around = (act) => act(), ...last }: Setup,
): Promise<{ setup: SetupRecord; isNew: boolean }> {
  const { path, git, checkout, setupPin } = worktree;
  await repairWorktree(worktree, last);
  const isRetry = existsSync(path);
  if (isRetry) removeTempFiles(scratchFolderOf(path));
  const known = isRetry && readSetup(path);
  if (known) return { setup: known, isNew: false };

  if (!isRetry) {
    await readyBranch();
    await unpinTree(checkout, setupPin);
    await registerWorktree(worktree, path, { branch: worktree.branch });
    beginSetup(path);
  }
  // git writes the index last, so without one it has yet to fill the worktree.
  const isFilled = await isIndexWhole(git);
  // Whatever is in the worktree now will count as set-up's, so it must not be anybody's work.
  if (hasSetupRecord(path) || (!isFilled && !isSettingUp(path)))
    throw beyondRepair(path, "the record that tells set-up's files from the work is lost");
  if (!isFilled) {
    rmSync(join(gitFolderOf(path), 'index'), { force: true });
    await fillWorktree(worktree, path);
  }
  if (isSettingUp(path)) await runPostCheckout(worktree);
  await fillSubmodules([checkout, ...siblings.map((folder) => checkout.at(folder))], git, checkout);
  const earlier = siblings.flatMap((folder) => (isLinked(folder) && readSetup(folder)?.copied) || []);
  const wanted = earlier.flatMap((copy) => (copy.isByKlique ? copy.path : []));
  const brought = await copyLocalFiles(checkout, path, wanted);
  const run = () => around(() => runSetup(worktree, commands, cure));
  await (isRetry ? withoutCheckoutLinks(git, worktree.repo, run) : run());
  await copyMissingHooks(checkout, path);
  if (isChecked) await requireOwnCode(worktree);
  await requireNoHiddenLinks(worktree, brought);

  const { whole, nested } = await takeSnapshot(git);
  const setup = {
    before: await git.treeOf('HEAD'),
    after: whole,
    nested,
    dirty: await dirtySubmodules(git),
    empty: await emptyFolders(git),
    copied: await recordCopies(checkout, git, brought),
  };
  await pinSetup(git, setupPin, setup);
  return { setup, isNew: true };
}

export function runSetupCommand({ runner, repo }: Worktree, command: string, logName: string): Promise<Finished> {
  return runner.runShell(command, logName, { variables: { KLIQUE_CHECKOUT: repo }, read: [repo] });
}

async function runSetup(worktree: Worktree, commands: readonly string[], cure?: string): Promise<void> {
  const usual =
    'A new worktree has only what is committed. To change the command, edit "setup" in .klique/config.json.';
  for (const [index, command] of commands.entries()) {
    worktree.note(`Setting up the worktree: ${command}`);
    requireSuccess(
      `The set-up command "${command}"`,
      await runSetupCommand(worktree, command, `setup-${index + 1}.log`),
      cure ? `${usual}\n${cure}` : usual,
    );
  }
}
