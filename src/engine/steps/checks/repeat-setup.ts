import { changesBetween, isAbsent } from '../../../system/git/diff/diff.ts';
import { editTree } from '../../../system/git/trees/private-index.ts';
import { withoutCheckoutLinks } from '../../../worktree/setup/checkout-links.ts';
import { isSetupOutdated, pinSetup, type SetupRecord, writeSetup } from '../../../worktree/setup/record.ts';
import { runSetupCommand } from '../../../worktree/setup/setup.ts';
import type { Look, Workspace } from '../../../worktree/workspace.ts';
import { type Op, whileSettingUp } from '../../loop/op.ts';
import { openWorkspace, setupOf } from '../open-workspace.ts';

/**
 * Runs set-up once more where work from elsewhere has come in, so that no check passes or fails on what was installed
 * for older files. Returns the workspace to go on with, which holds the same tree.
 */
export async function repeatSetup(op: Op, workspace: Workspace, base: string, tree: string): Promise<Workspace> {
  const { commands } = setupOf(op);
  if (commands.length === 0 || !isSetupOutdated(op.worktree.path)) return workspace;
  const before = await workspace.look(base);
  workspace.freeze({ base, tree, what: 'what set-up changed', flag: null });
  await withoutCheckoutLinks(workspace.git, op.run.repo, () => whileSettingUp(op, () => runAgain(op, commands)));
  const setup = await withNewFiles(workspace, tree, before, await workspace.look(base));
  await pinSetup(workspace.git, op.worktree.setupPin, setup);
  writeSetup(op.worktree.path, setup);
  return openWorkspace(op);
}

async function runAgain(op: Op, commands: readonly string[]): Promise<void> {
  for (const [index, command] of commands.entries()) {
    op.note(`Setting up the worktree again, for the work that has come in: ${command}`);
    const { passed, ending, log } = await runSetupCommand(op.worktree, command, `setup-again-${index + 1}.log`);
    if (passed) continue;
    // It may have been written to run only once, so the checks decide.
    const text = `The set-up command "${command}" failed on its second run (${ending}), so what is installed may be old. Log: ${log}`;
    op.warn(text);
  }
}

/** Files that the tree lacks are set-up's own, as they are now. Its edits to any other are undone. */
async function withNewFiles({ git, setup }: Workspace, tree: string, before: Look, after: Look): Promise<SetupRecord> {
  const added = async ({ whole }: Look) =>
    (await changesBetween(git, tree, whole)).filter((change) => isAbsent(change.before));
  const edits = [
    ...(await added(before)).map((change) => ({ path: change.path, ...change.before })),
    ...(await added(after)).map((change) => ({ path: change.path, ...change.after })),
  ];
  return { ...setup, after: await editTree(git, setup.after, edits), nested: [...setup.nested, ...after.nested] };
}
