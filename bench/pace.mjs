import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Scratch, tasks } from './scratch.mjs';

const STAGE_SECONDS = 2;
const STAGES = 3;

/** Each stage sleeps. The first spec review of a task in $REJECTED asks for changes, and the fix round edits its file. */
const AGENT = `#!/bin/sh
echo "$KLIQUE_ROLE $KLIQUE_TASK" >> "$HOME/calls"
sleep ${STAGE_SECONDS}
status=approved
case "$KLIQUE_ROLE" in
  implementer) echo done >> "task-$KLIQUE_TASK.txt"; status=complete ;;
  spec-reviewer)
    case " $REJECTED " in *" $KLIQUE_TASK "*) [ "$(wc -l < "task-$KLIQUE_TASK.txt")" -gt 1 ] || status=needs-changes ;; esac ;;
esac
echo "{\\"status\\": \\"$status\\"}" > "$KLIQUE_REPORT"
`;

export async function parallel() {
  const plan = `## Wave 1: Parts\n\n${tasks(8)}`;
  const [sequential, fast] = [timeRun(plan, []), timeRun(plan, ['--parallel', '4'])];
  return [overhead('a wave of 8', sequential), speedUp('a wave of 8, --parallel 4', sequential, fast, 3.3)];
}

export async function lookAhead() {
  const [plan, flags] = [tasks(10), ['--look-ahead', '2']];
  const [sequential, fast] = [timeRun(plan, []), timeRun(plan, flags)];
  const [slowRounds, fastRounds] = [timeRun(plan, [], '2 5 8'), timeRun(plan, flags, '2 5 8')];
  return [
    overhead('10 tasks', sequential),
    speedUp('10 tasks, --look-ahead 2', sequential, fast, 2.2),
    speedUp('the same, with 3 first reviews asking for changes', slowRounds, fastRounds),
    {
      name: '  agent time beyond the sequential run',
      value: (fastRounds.calls - slowRounds.calls) * STAGE_SECONDS,
      unit: 's',
    },
  ];
}

/** @typedef {{ seconds: number, calls: number, history: string }} Timed */

/** @param {string} name @param {Timed} run */
function overhead(name, { seconds, calls }) {
  const value = 100 * (seconds / (calls * STAGE_SECONDS) - 1);
  return { name: `${name} in order (${seconds.toFixed(1)} s), beyond its agents' time`, value, unit: '%', limit: 10 };
}

/** @param {string} name @param {Timed} sequential @param {Timed} fast @param {number} [least] */
function speedUp(name, sequential, fast, least) {
  if (fast.history !== sequential.history) throw new Error(`${name} gave other commits than the sequential run.`);
  return { name: `${name} (${fast.seconds.toFixed(1)} s)`, value: sequential.seconds / fast.seconds, unit: '×', least };
}

/** @param {string} plan @param {string[]} flags @returns {Timed} */
function timeRun(plan, flags, rejected = '') {
  const scratch = new Scratch({ 'docs/plans/pace.md': plan });
  try {
    scratch.useAgent(AGENT, `REJECTED='${rejected}' agent`);
    const start = performance.now();
    scratch.run('klique', 'run', '--yes', ...flags);
    const seconds = (performance.now() - start) / 1000;
    const calls = readFileSync(join(scratch.root, 'calls'), 'utf8').trim().split('\n').length;
    const history = scratch.run('git', 'log', '--format=%s %T', 'HEAD..klique/pace');
    if (calls < STAGES * history.trim().split('\n').length) throw new Error('A task lacks one of its stages.');
    return { seconds, calls, history };
  } finally {
    scratch.remove();
  }
}
