import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { KliqueError } from '../../errors.ts';
import { changesBetween, isAbsent, readablePath } from '../../system/git/diff/diff.ts';
import { pinObjects, pinTree } from '../../system/git/refs/saved.ts';
import { beforeReplay } from '../../system/git/trees/dropped-edits.ts';
import { TAG_VARIABLE } from '../../system/processes/end.ts';
import { tailOf } from '../../system/runner/runner.ts';
import type { Result } from '../../workflow/events.ts';
import type { CheckResult, TaskSnapshot } from '../../workflow/state.ts';
import { type Check, checksOf, projectChecks } from '../../workflow/task/checks.ts';
import { findObstacles } from '../../worktree/obstacles.ts';
import type { Workspace } from '../../worktree/workspace.ts';
import { baseOfTask, beginWatch, type Op, type TaskOp, taskTag } from '../loop/op.ts';
import { warnOfStrayWork } from './agent/stray-work.ts';
import { findMisplaced } from './misplaced-files.ts';
import { openWorkspace } from './open-workspace.ts';
import { repeatSetup } from './repeat-setup.ts';
import { progressFilesOf } from './tracker-progress.ts';

const MAX_LISTED_FILES = 30;

export async function checkBase(op: TaskOp): Promise<Result> {
  const workspace = await openWorkspace(op);
  const { tree } = await workspace.look(baseOfTask(op));
  const { extra, checks: own } = op.task;
  const checks = extra ? own.map((command): Check => ({ command, scope: 'task' })) : projectChecks(op.run);
  return { kind: 'base_checked', checks: await runChecks(op, workspace, { base: baseOfTask(op), tree }, checks) };
}

export async function checkTask(op: TaskOp): Promise<Result> {
  const workspace = await openWorkspace(op);
  const { snapshot, changes, obstacles: inGit } = await inspect(op, workspace);
  const obstacles = [...inGit, ...(await findMisplaced(op, changes))];
  await warnOfStrayWork(op, snapshot.file_count === 0);
  const goesBack = obstacles.length > 0 || (snapshot.file_count === 0 && op.task.writes_files);
  const checks = goesBack
    ? []
    : await runChecks(op, workspace, { base: baseOfTask(op), tree: snapshot.tree }, checksOf(op.run, op.task));
  return { kind: 'checked', snapshot, obstacles, checks };
}

/** The task's change, and whatever keeps it from being checked. */
async function inspect(op: TaskOp, workspace: Workspace) {
  const { git, setup } = workspace;
  const { snapshot: last, replayed } = op.task.work;
  const [base, pin] = [baseOfTask(op), taskTag(op)];
  const { head, tree, nested } = await workspace.settle(base);
  // Reviews, and tasks that run ahead, still name the last snapshot once this one has its pin.
  await pinObjects(git, pin, [base, last?.tree]);
  const [changes] = await Promise.all([changesBetween(git, base, tree), pinTree(git, pin, tree)]);
  const own = progressFilesOf(op);
  const paths = changes.map(({ path }) => readablePath(path)).filter((path) => !own.includes(path));
  const digest = createHash('sha256').update(JSON.stringify(changes)).digest('hex').slice(0, 24);
  const snapshot: TaskSnapshot = { tree, digest, files: paths.slice(0, MAX_LISTED_FILES), file_count: paths.length };
  const found = { changes, nested, tree, base, replayed, unfinished: head.unfinished, dirtyBefore: setup.dirty };
  return { snapshot, changes, obstacles: await findObstacles(git, { ...found, replayPin: beforeReplay(pin) }) };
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
  const workspace = await repeatSetup(op, opened, base, tree);
  const frozen = { base, tree, what: 'what the checks left behind', flag: null };
  workspace.freeze(frozen);
  await beginWatch(op);
  const results: CheckResult[] = [];
  for (const [index, check] of checks.entries()) {
    if (!existsSync(op.worktree.path)) break;
    // A check may use what the last one built, but must not pass on an edit that the commit will lack.
    if (index > 0 && (await hasEdits(workspace, base, tree))) {
      await workspace.thaw();
      workspace.freeze(frozen);
    }
    const tag = { [TAG_VARIABLE]: taskTag(op) };
    const { passed, ending, log } = await op.worktree.runner.runShell(check.command, `check-${index + 1}.log`, tag);
    results.push({ ...check, passed, ending, tail: passed ? '' : tailOf(log), log });
  }
  await op.worktree.runner.endAll(taskTag(op));
  const wasDeleted = !existsSync(op.worktree.path);
  // Opening it again thaws it, or makes it anew.
  const reopened = await openWorkspace(op);
  if (!wasDeleted) return results;
  await reopened.rollBack(base, tree, null);
  if (!isRepeat) return runChecks(op, reopened, { base, tree }, checks, true);
  const cure = 'If a check does that, change the check. The work is back in place. Then retry.';
  throw new KliqueError(`${op.worktree.path} was deleted twice while the checks ran.`, cure, 1);
}

async function hasEdits(workspace: Workspace, base: string, tree: string): Promise<boolean> {
  const changes = await changesBetween(workspace.git, tree, (await workspace.look(base)).tree);
  return changes.some(({ before }) => !isAbsent(before));
}
