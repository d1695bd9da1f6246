import { existsSync } from 'node:fs';
import { KliqueError } from '../../errors.ts';
import { changesBetween, isAbsent } from '../../system/git/diff/diff.ts';
import { endProcesses, TAG_VARIABLE } from '../../system/processes.ts';
import { runCommand } from '../../system/runner.ts';
import type { Result } from '../../workflow/events.ts';
import type { CheckResult } from '../../workflow/state.ts';
import { type Check, checksOf, projectChecks } from '../../workflow/task/checks.ts';
import { commandOptions, endingOf, hasSucceeded, tailOf } from '../../worktree/context.ts';
import { baseOfTask, beginWatch, type Op, type TaskOp, taskTag } from '../loop/op.ts';
import { warnOfStrayWork } from './agent/stray-work.ts';
import { findMisplaced } from './misplaced.ts';
import { setUpAgain } from './repeat-setup.ts';
import { progressFilesOf } from './tracker-progress.ts';
import { Workspace } from './workspace.ts';

export async function checkBase(op: TaskOp): Promise<Result> {
  const workspace = await Workspace.open(op);
  const { tree } = await workspace.look(baseOfTask(op));
  const { extra, checks: own } = op.task;
  const checks = extra ? own.map((command): Check => ({ command, scope: 'task' })) : projectChecks(op.run);
  return { kind: 'base_checked', checks: await runChecks(op, workspace, { base: baseOfTask(op), tree }, checks) };
}

export async function checkTask(op: TaskOp): Promise<Result> {
  const workspace = await Workspace.open(op);
  const { snapshot, changes, obstacles: inGit } = await workspace.inspect(baseOfTask(op), progressFilesOf(op));
  const obstacles = [...inGit, ...(await findMisplaced(op, changes))];
  await warnOfStrayWork(op, snapshot.file_count === 0);
  const goesBack = obstacles.length > 0 || (snapshot.file_count === 0 && op.task.writes_files);
  const checks = goesBack
    ? []
    : await runChecks(op, workspace, { base: baseOfTask(op), tree: snapshot.tree }, checksOf(op.run, op.task));
  return { kind: 'checked', snapshot, obstacles, checks };
}

/** Runs them all, so that one fix round sees every failure. What they leave behind is no part of the task. */
export async function runChecks(
  op: Op,
  opened: Workspace,
  { base, tree }: { base: string; tree: string },
  checks: readonly Check[],
  isRepeat = false,
): Promise<CheckResult[]> {
  if (checks.length === 0) return [];
  const workspace = await setUpAgain(op, opened, base, tree);
  const frozen = { base, tree, what: 'what the checks left behind', flag: null };
  workspace.freeze(frozen);
  await beginWatch(op);
  const results: CheckResult[] = [];
  for (const [index, check] of checks.entries()) {
    if (!existsSync(op.worktree)) break;
    // A check may use what the last one built, but must not pass on an edit that the commit will lack.
    if (index > 0 && (await hasEdits(workspace, base, tree))) {
      await workspace.thaw();
      workspace.freeze(frozen);
    }
    const options = commandOptions(op, workspace.git.folder, `check-${index + 1}.log`);
    const result = await runCommand(check.command, {
      ...options,
      env: { ...options.env, [TAG_VARIABLE]: taskTag(op) },
    });
    const passed = hasSucceeded(result);
    const log = options.logPath;
    results.push({ ...check, passed, ending: endingOf(result, options), tail: passed ? '' : tailOf(log), log });
  }
  await endProcesses(taskTag(op), null, op.worktree);
  const wasDeleted = !existsSync(op.worktree);
  // Opening it again thaws it, or makes it anew.
  const reopened = await Workspace.open(op);
  if (!wasDeleted) {
    reopened.leaveFiles();
    return results;
  }
  await reopened.rollBack(base, tree, null);
  if (!isRepeat) return runChecks(op, reopened, { base, tree }, checks, true);
  const cure = 'If a check does that, change the check. The work is back in place. Then retry.';
  throw new KliqueError(`${op.worktree} was deleted twice while the checks ran.`, cure, 1);
}

async function hasEdits(workspace: Workspace, base: string, tree: string): Promise<boolean> {
  const changes = await changesBetween(workspace.git, tree, (await workspace.look(base)).tree);
  return changes.some(({ before }) => !isAbsent(before));
}
