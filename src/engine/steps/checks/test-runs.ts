import { baseName } from '../../../inspection/file-roles.ts';
import type { TestChange } from '../../../inspection/test-change.ts';
import type { CheckRuns, Outcome } from '../../../inspection/test-facts.ts';
import { compareTests, passing } from '../../../inspection/test-names.ts';
import { keptTestRun } from '../../../store/test-runs.ts';
import { readCommit } from '../../../system/git/commits/log.ts';
import { trailerValues } from '../../../system/git/commits/trailers.ts';
import { levelOf } from '../../../workflow/task/alerts.ts';
import { baseOfTask, type TaskOp } from '../../loop/op.ts';
import type { MixedTrees } from './mixed-trees.ts';
import type { Checked } from './run-checks.ts';

// Chooses the further runs that a task's change calls for. One that only adds code and tests gets at most one a command.

export type Runs = CheckRuns & { check: Checked };

/** What is on record for these checks. It starts nothing. */
export async function knownRuns(op: TaskOp, checks: readonly Checked[]): Promise<Runs[]> {
  const commit = checks.some(({ result }) => result.tests) && (await readCommit(op.worktree.git, baseOfTask(op)));
  // A task's commit may hold marks of progress besides the tree that was checked.
  const trees = commit ? [commit.tree, ...trailerValues(commit.message, 'Tree')] : [];
  return checks.map((check) => {
    const { command } = check.result;
    const base = trees.map((tree) => keptTestRun(op.home, op.run, tree, command)).find(Boolean) ?? undefined;
    return { check, command, now: check.outcome, base };
  });
}

/** Adds to each what the further runs show. `added` are the paths that the base lacks. */
export async function runMixes(
  op: TaskOp,
  runs: readonly Runs[],
  change: TestChange,
  added: readonly string[],
  trees: MixedTrees,
) {
  const isOn = (kind: 'tests_weakened' | 'proves_nothing') => levelOf(op.run.settings.alerts, kind) !== 'off';
  const tests = testCommands(runs);
  const ofBase = tests.filter((run) => !added.some((path) => run.command.includes(path)) && !isCovered(run, runs));
  if (isOn('tests_weakened') && change.extent !== 'additions') {
    for (const run of new Set([...ofBase, ...runs.filter(({ command }) => change.redefined.has(command))])) {
      run.oldTests = await trees.run('oldTests', run.check);
      if (run.oldTests.passed) continue;
      run.base ??= await trees.run('base', run.check);
      // One flake is not to accuse the implementer.
      run.oldTests = await trees.run('oldTests', run.check, true);
    }
  }
  if (isOn('proves_nothing') && change.hasNewTests && change.hasCode) {
    const newTests = change.edits.map(({ path }) => baseName(path));
    // The command that names the new tests is likely the quickest.
    const aims = (run: Runs) => Number(newTests.some((name) => run.command.includes(name)));
    for (const run of tests.filter(mayRunNewTests).toSorted((a, b) => aims(b) - aims(a))) {
      if (run.oldTests && change.extent === 'insertion') break;
      run.oldCode = await trees.run('oldCode', run.check);
      if (!run.oldCode.passed || aims(run)) break;
    }
  }
  for (const run of isOn('tests_weakened') ? ofBase : []) {
    if (run.now.results && !run.oldTests && !run.oldCode) run.base ??= await trees.run('base', run.check);
  }
}

/** Where no check looks like a test command, any may be one. */
export function testCommands<T extends Runs>(runs: readonly T[]): T[] {
  const tests = runs.filter(({ check }) => check.result.tests);
  return tests.length > 0 ? tests : [...runs];
}

export function mayRunNewTests({ base, now }: CheckRuns): boolean {
  const [before, after] = [base?.results?.tests, now.results?.tests];
  return !before || !after || compareTests(passing(before), after).gained.length > 0;
}

/** A task's own check often runs a part of what the project's does. */
function isCovered(run: Runs, all: readonly Runs[]): boolean {
  const namesIn = ({ results }: Outcome) => results?.tests?.map(({ name }) => name) ?? [];
  const own = namesIn(run.now);
  return (
    run.check.result.scope === 'task' &&
    own.length > 0 &&
    all.some(({ check, now }) => {
      const theirs = new Set(namesIn(now));
      return check.result.scope === 'project' && own.every((name) => theirs.has(name));
    })
  );
}
