import { evidenceOf } from '../../../store/evidence.ts';
import { keptTestRun } from '../../../store/test-runs.ts';
import { paceOf } from '../../../workflow/parallel/pace.ts';
import type { CheckResult } from '../../../workflow/state.ts';
import type { Check } from '../../../workflow/task/checks.ts';
import type { TaskOp } from '../../loop/op.ts';
import type { Checked } from './run-checks.ts';

/**
 * With `--fast`, the results of these checks if they have passed on these very files. One may use what an earlier one
 * built, so all are taken or none.
 */
export function passedBefore(op: TaskOp, tree: string, wanted: readonly Check[]): Checked[] | null {
  const { home, run } = op;
  if (!paceOf(run).isFast || wanted.length === 0) return null;
  for (const results of resultsOn(op, tree)) {
    const found = wanted.flatMap((check) => {
      const result = results.find(({ command, passed }) => passed && command === check.command);
      const outcome = result?.tests ? keptTestRun(home, run, tree, check.command) : { passed: true, results: null };
      return result && outcome?.passed ? { result: { ...result, ...check }, outcome, ms: op.worktree.timeoutMs } : [];
    });
    if (found.length === wanted.length) return found;
  }
  return null;
}

/** The state says which commands passed. A task's folder, where an agent could write, only adds how. */
function resultsOn({ home, run, delivery: { verified } }: TaskOp, tree: string): CheckResult[][] {
  const underWay = run.tasks.flatMap(({ work }) => (work?.passed_on?.tree === tree ? [work.checks] : []));
  const last = verified && run.tasks.find(({ commit }) => commit === verified.commit);
  const kept = last && evidenceOf(home, run, last);
  if (kept?.snapshot?.tree !== tree) return underWay;
  return [...underWay, kept.checks.filter(({ command }) => verified?.commands.includes(command))];
}
