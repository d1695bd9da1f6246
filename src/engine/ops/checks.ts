import { runCommand } from '../../shell/job.ts';
import { MARK_VARIABLE } from '../../shell/processes.ts';
import type { Result } from '../../workflow/events.ts';
import { type Check, checksOf, projectChecks } from '../../workflow/queries.ts';
import type { CheckResult } from '../../workflow/state.ts';
import { endingOf, jobOptions, tailOf } from '../site.ts';
import { baseOfTask, markOf, type Op } from './op.ts';
import { Workspace } from './workspace.ts';

export async function checkBase(op: Op): Promise<Result> {
  const workspace = await Workspace.open(op);
  const { tree } = await workspace.look(baseOfTask(op));
  return { kind: 'base_checked', checks: await runChecks(op, workspace, tree, projectChecks(op.run)) };
}

export async function checkTask(op: Op): Promise<Result> {
  const workspace = await Workspace.open(op);
  const { snapshot, obstacles } = await workspace.inspect(baseOfTask(op));
  const goesBack = obstacles.length > 0 || (snapshot.file_count === 0 && op.task.writes_files);
  const checks = goesBack ? [] : await runChecks(op, workspace, snapshot.tree, checksOf(op.run, op.task));
  return { kind: 'checked', snapshot, obstacles, checks };
}

/** Runs them all, so that one fix round sees every failure. What they leave behind is no part of the task. */
async function runChecks(op: Op, workspace: Workspace, tree: string, checks: readonly Check[]): Promise<CheckResult[]> {
  if (checks.length === 0) return [];
  workspace.freeze({ base: baseOfTask(op), tree, what: 'what the checks left behind', flag: null });
  const results: CheckResult[] = [];
  for (const [index, check] of checks.entries()) {
    const options = jobOptions(op, workspace.git.folder, `check-${index + 1}.log`);
    const result = await runCommand(check.command, { ...options, env: { ...op.env, [MARK_VARIABLE]: markOf(op) } });
    const passed = result.code === 0 && !result.timedOut;
    const log = options.logPath;
    results.push({ ...check, passed, ending: endingOf(result, options), tail: passed ? '' : tailOf(log), log });
  }
  // Opening it again ends what they left running, and thaws it.
  await Workspace.open(op);
  return results;
}
