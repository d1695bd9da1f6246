import { existsSync } from 'node:fs';
import { KliqueError } from '../../../errors.ts';
import { looksLikeTests } from '../../../inspection/check-steps.ts';
import type { Outcome } from '../../../inspection/test-facts.ts';
import { keepTestRun } from '../../../store/test-runs.ts';
import { changesBetween, isAbsent } from '../../../system/git/diff/diff.ts';
import { tailOf } from '../../../system/runner/failure.ts';
import type { CheckResult } from '../../../workflow/state.ts';
import type { Check } from '../../../workflow/task/checks.ts';
import type { Workspace } from '../../../worktree/workspace.ts';
import { beginWatch, type Op, taskTag } from '../../loop/op.ts';
import { openWorkspace } from '../open-workspace.ts';
import { repeatSetup } from './repeat-setup.ts';
import { type Ran, runCheck } from './run-check.ts';

/** The files to check: a tree on top of a commit. */
export interface Files {
  base: string;
  tree: string;
}

/** A check's result, and what the state does not keep of it. */
export interface Checked {
  result: CheckResult;
  outcome: Outcome;
  ms: number;
}

interface Options {
  /** Whether a failure of this check is worth a second run. */
  mayRepeat?(check: Check): boolean;
  wasDeleted?: boolean;
}

/** Runs them all, so that one fix round sees every failure. What they leave behind is no part of the task. */
export async function runChecks(
  op: Op,
  opened: Workspace,
  files: Files,
  checks: readonly Check[],
  options: Options = {},
): Promise<Checked[]> {
  if (checks.length === 0) return [];
  const { base, tree } = files;
  const workspace = await repeatSetup(op, opened, base, tree);
  const frozen = { base, tree, what: 'what the checks left behind', flag: null };
  const undo = async () => {
    await workspace.thaw();
    workspace.freeze(frozen);
  };
  workspace.freeze(frozen);
  await beginWatch(op);
  const all: Checked[] = [];
  for (const [index, check] of checks.entries()) {
    if (!existsSync(op.worktree.path)) break;
    // A check may use what the last one built, but must not pass on an edit that the commit will lack.
    if (index > 0 && (await hasEdits(workspace, files))) await undo();
    const name = `check-${index + 1}`;
    const first = await runCheck(op, check.command, { name });
    const mayRepeat = !first.passed && (options.mayRepeat?.(check) ?? true) && existsSync(op.worktree.path);
    all.push(checkedOf(check, first, mayRepeat ? await repeat(op, check.command, name, first, undo) : null));
  }
  await op.worktree.runner.endAll(taskTag(op));
  const isDeleted = !existsSync(op.worktree.path);
  // Opening it again thaws it, or makes it anew.
  const reopened = await openWorkspace(op);
  if (!isDeleted) {
    for (const { result, outcome } of all.filter((one) => one.result.tests))
      keepTestRun(op.home, op.run, tree, result.command, outcome);
    return all;
  }
  await reopened.rollBack(base, tree, null);
  if (!options.wasDeleted) return runChecks(op, reopened, files, checks, { ...options, wasDeleted: true });
  const cure = 'If a check does that, change the check. The work is back in place. Then retry.';
  throw new KliqueError(`${op.worktree.path} was deleted twice while the checks ran.`, cure, 1);
}

/**
 * Runs a failed check again on the same files, and returns that run if it passes. No probe is in it, so a verdict never
 * depends on one.
 */
async function repeat(
  op: Op,
  command: string,
  name: string,
  first: Ran,
  undo: () => Promise<void>,
): Promise<Ran | null> {
  await undo();
  const second = await runCheck(op, command, { name: `${name}-again`, purpose: 'again', isPassive: true });
  if (!second.passed || !first.wasProbed || second.results?.tests) return second.passed ? second : null;
  await undo();
  const third = await runCheck(op, command, { name: `${name}-names`, purpose: "for its tests' names" });
  return third.passed ? third : second;
}

function checkedOf(check: Check, first: Ran, second: Ran | null): Checked {
  const { passed, ending, log, results, ms } = second ?? first;
  const result: CheckResult = { ...check, passed, ending, tail: passed ? '' : tailOf(log), log };
  if (second) result.flaky_log = first.log;
  if (results) {
    const { tests, ...counts } = results;
    result.tests = { ...counts, has_names: tests !== null, base: null, gained: null, lost: null };
  } else if (looksLikeTests(check.command)) result.tests = 'unknown';
  return { result, outcome: { passed, results }, ms };
}

async function hasEdits(workspace: Workspace, { base, tree }: Files): Promise<boolean> {
  const changes = await changesBetween(workspace.git, tree, (await workspace.look(base)).tree);
  return changes.some(({ before }) => !isAbsent(before));
}
