import { changesBetween, isAbsent } from '../../system/git/diff/diff.ts';
import { editTree } from '../../system/git/trees/private-index.ts';
import { runCommand } from '../../system/runner.ts';
import { endingOf, hasSucceeded } from '../../worktree/context.ts';
import { withoutCheckoutLinks } from '../../worktree/setup/checkout-links.ts';
import { isSetupOutdated, pinSetup, type SetupRecord, writeSetup } from '../../worktree/setup/record.ts';
import { setUpOptions } from '../../worktree/setup/setup.ts';
import { type Op, whileSettingUp } from '../loop/op.ts';
import { type Look, Workspace } from './workspace.ts';
import { setUpOf } from './worktree.ts';

/**
 * Runs set-up once more where work from elsewhere has come in, so that no check passes or fails on what was installed
 * for older files. Returns the workspace to go on with, which holds the same tree.
 */
export async function setUpAgain(op: Op, workspace: Workspace, base: string, tree: string): Promise<Workspace> {
  const { commands, pin } = setUpOf(op);
  if (commands.length === 0 || !isSetupOutdated(op.worktree)) return workspace;
  const before = await workspace.look(base);
  workspace.freeze({ base, tree, what: 'what set-up changed', flag: null });
  await withoutCheckoutLinks(workspace.git, op.repo, () => whileSettingUp(op, () => runAgain(op, commands)));
  const setup = await withNewFiles(workspace, tree, before, await workspace.look(base));
  await pinSetup(workspace.git, pin, setup);
  writeSetup(op.worktree, setup);
  return Workspace.open(op);
}

async function runAgain(op: Op, commands: readonly string[]): Promise<void> {
  for (const [index, command] of commands.entries()) {
    op.note(`Setting up the worktree again, for the work that has come in: ${command}`);
    const options = setUpOptions(op, `setup-again-${index + 1}.log`);
    const result = await runCommand(command, options);
    if (hasSucceeded(result)) continue;
    // It may have been written to run only once, so the checks decide.
    const text = `The set-up command "${command}" failed on its second run (${endingOf(result, options)}), so what is installed may be old. Log: ${options.logPath}`;
    op.tell({ type: 'noted', key: op.task?.key ?? null, text, isWarning: true });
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
