import { statSync } from 'node:fs';
import { join } from 'node:path';
import { median, ratio, timeInTurns } from './figures.mjs';
import { Scratch, tasks } from './scratch.mjs';

/** Its first and last acts each make a file, whose time the kernel records. It starts no process. */
export const INSTANT_AGENT = `#!/bin/sh
: > "$HOME/times/$KLIQUE_TASK-$KLIQUE_ROLE-start"
status=approved
[ "$KLIQUE_ROLE" != implementer ] || { echo "$KLIQUE_BRIEF" > "task-$KLIQUE_TASK.txt"; status=complete; }
echo "{\\"status\\": \\"$status\\"}" > "$KLIQUE_REPORT"
: > "$HOME/times/$KLIQUE_TASK-$KLIQUE_ROLE-end"
`;

export async function handOff() {
  return afterRun(30, 200, (scratch, gaps) => {
    const [node = 0] = timeInTurns([() => scratch.run('node', '-e', '0')]);
    return [
      ratio('hand-off from reviewer to reviewer', median(gaps.map(({ review }) => review)), node, 2.5),
      ratio('hand-off with a check', median(gaps.map(({ check }) => check)), node, 2.5),
      ratio('hand-off with the commit', median(gaps.map(({ commit }) => commit)), node, 2.5),
    ];
  });
}

export async function largeRepository() {
  return afterRun(12, 50_000, (scratch, gaps) => {
    const [status = 0] = timeInTurns([() => scratch.run('git', 'status', '--porcelain')], 11);
    return [
      ratio('50,000 files, over git status: with a check', median(gaps.map(({ check }) => check)), status),
      ratio('  reviewer to reviewer', median(gaps.map(({ review }) => review)), status),
      ratio('  with the commit', median(gaps.map(({ commit }) => commit)), status),
    ];
  });
}

/** One task's time is mostly chance, so each end of the plan is the median of eleven. */
export async function longPlan() {
  return afterRun(206, 200, (_, gaps) => {
    const around = (/** @type {number} */ id) =>
      median(gaps.slice(id - 6, id + 5).map(({ check, review, commit }) => check + review + commit));
    return [ratio('task 200 over task 10', around(200), around(10), 1.2)];
  });
}

/**
 * Runs a plan, and measures with the three gaps after each task's agents, in milliseconds.
 * @param {number} count @param {number} files
 * @param {(scratch: Scratch, gaps: Record<'check' | 'review' | 'commit', number>[]) => import('./figures.mjs').Figure[]} measure
 */
function afterRun(count, files, measure) {
  const scratch = new Scratch({ 'docs/plans/quick.md': tasks(count) }, files);
  try {
    scratch.useAgent(INSTANT_AGENT);
    scratch.write('times/.keep', '');
    scratch.run('klique', 'run', '--yes');
    const at = (/** @type {string} */ name) => statSync(join(scratch.root, 'times', name)).mtimeMs;
    const gaps = Array.from({ length: count - 1 }, (_, index) => index + 1).map((id) => ({
      check: at(`${id}-spec-reviewer-start`) - at(`${id}-implementer-end`),
      review: at(`${id}-quality-reviewer-start`) - at(`${id}-spec-reviewer-end`),
      commit: at(`${id + 1}-implementer-start`) - at(`${id}-quality-reviewer-end`),
    }));
    return measure(scratch, gaps);
  } finally {
    scratch.remove();
  }
}
