import { changesBetween, isAbsent, readablePath } from '../../../system/git/diff/diff.ts';
import { pinObjects } from '../../../system/git/refs/saved.ts';
import { editTree } from '../../../system/git/trees/private-index.ts';
import type { Workspace } from '../../../worktree/workspace.ts';
import { baseOfTask, beginWatch, type TaskOp, taskTag } from '../../loop/op.ts';
import { openWorkspace } from '../open-workspace.ts';
import { repeatSetup } from './repeat-setup.ts';
import { runCheck } from './run-check.ts';

/**
 * Lets the `format` commands rewrite the files that the task has written. All else that they do is undone. A review keeps
 * the files as they were given, and learns which are `unformatted`.
 */
export async function format(op: TaskOp, opened: Workspace, tree: string) {
  const base = baseOfTask(op);
  const workspace = await repeatSetup(op, opened, base, tree);
  const { git } = workspace;
  workspace.freeze({ base, tree, what: 'what the format commands changed', flag: null });
  await beginWatch(op);
  for (const [index, command] of op.run.settings.format.entries()) {
    const { passed, ending, log } = await runCheck(op, command, { name: `format-${index + 1}`, isPassive: true });
    // A formatter fails on broken code, and so does a fixer that leaves a finding. Those are for the checks to judge.
    if (!passed) op.note(`Task ${op.task.address}: the format command "${command}" failed (${ending}). Log: ${log}`);
  }
  await op.worktree.runner.endAll(taskTag(op));
  const { tree: found } = await workspace.look(base);
  const own = new Set((await changesBetween(git, base, tree)).map(({ path }) => path));
  const edits = (await changesBetween(git, tree, found))
    .filter(({ path, before, after }) => own.has(path) && !isAbsent(before) && !isAbsent(after))
    .map(({ path, after }) => ({ path, ...after }));
  if (op.run.review) {
    workspace.freeze({ base, tree, what: null, flag: null });
    return { workspace: await openWorkspace(op), unformatted: edits.map(({ path }) => readablePath(path)) };
  }
  const formatted = await editTree(git, tree, edits);
  await pinObjects(git, taskTag(op), [base, tree, formatted]);
  const what = "what the format commands did beyond the task's files";
  workspace.freeze({ base, tree: formatted, what, flag: null });
  return { workspace: await openWorkspace(op), unformatted: [] };
}
