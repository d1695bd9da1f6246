// How much sooner `--fast` builds plans that declare no dependencies. prose-plans/needs.json has what each task really
// needs, which klique never sees. The plans and those lists were written by a model.

import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Scratch } from './scratch.mjs';

const UNIT_SECONDS = 1.5;
const IMPLEMENTERS = 4;
/** In units. A review, a check and giving up take one each. */
const IMPLEMENTING = 4;
/** Of each ten tasks, counted through all the plans. */
const REFUSED = [2, 5, 8];

/** @typedef {{ id: string, needs: string[], isRefused: boolean }} Task */
/** @typedef {{ name: string, text: string, tasks: Task[] }} Plan */
/** @typedef {{ hasCheck?: boolean, hasRefusals?: boolean }} Variant */

export const fast = () => measure('prose plans, --fast', {});
export const fastChecks = () => measure('the same, with a check', { hasCheck: true });
export const fastRefusals = () => measure('the same, with 3 of 10 first reviews refused', { hasRefusals: true });

/** @param {string} name @param {Variant} variant @returns {Promise<import('./figures.mjs').Figure[]>} */
async function measure(name, variant) {
  const plans = readPlans(variant);
  const inOrder = await runAll(plans, variant, [], 0);
  const quick = await runAll(plans, variant, ['--fast'], UNIT_SECONDS);
  for (const [index, plan] of plans.entries()) {
    if (quick[index]?.commits !== inOrder[index]?.commits)
      throw new Error(`${plan.name} gave other commits with --fast than in order.`);
  }
  const tasks = sum(plans, (plan) => plan.tasks.length);
  const stageAfterStage = sum(inOrder, (run) => run.agentUnits + run.checks);
  const units = sum(quick, (run) => run.seconds) / UNIT_SECONDS;
  const agentShare = sum(quick, (run) => run.agentUnits) / sum(inOrder, (run) => run.agentUnits);
  const checksInOrder = (sum(inOrder, (run) => run.checks) / tasks).toFixed(1);
  const checks = {
    name: `  check runs a task (${checksInOrder} in order)`,
    value: sum(quick, (run) => run.checks) / tasks,
    unit: '',
  };
  return [
    { name: `${name} (${tasks} tasks)`, value: stageAfterStage / units, unit: '×' },
    {
      name: '  limit for the real needs',
      value: stageAfterStage / sum(plans, (plan) => leastUnits(plan, variant)),
      unit: '×',
    },
    {
      name: `  extra agent time (wrong guesses: ${sum(quick, (run) => run.gaveUp)})`,
      value: 100 * (agentShare - 1),
      unit: '%',
    },
    ...(variant.hasCheck ? [checks] : []),
  ];
}

/** @param {Variant} variant @returns {Plan[]} */
function readPlans({ hasRefusals = false }) {
  const read = (/** @type {string} */ file) => readFileSync(new URL(`prose-plans/${file}`, import.meta.url), 'utf8');
  /** @type {Record<string, Record<string, number[]>>} */
  const needsOf = JSON.parse(read('needs.json'));
  let counted = 0;
  return Object.entries(needsOf).map(([name, all]) => ({
    name,
    text: read(`${name}.md`),
    tasks: Object.entries(all).map(([id, needs]) => ({
      id,
      needs: needs.map(String),
      isRefused: hasRefusals && REFUSED.includes(++counted % 10),
    })),
  }));
}

/**
 * No schedule is shorter than the longest chain of real needs, or than the implementers' work shared out evenly.
 * @param {Plan} plan @param {Variant} variant
 */
function leastUnits({ tasks }, { hasCheck = false }) {
  const check = hasCheck ? 1 : 0;
  const round = IMPLEMENTING + check + 1;
  /** @type {Map<string, number>} */
  const starts = new Map();
  for (const { id, needs } of tasks)
    starts.set(id, Math.max(0, ...needs.map((need) => (starts.get(need) ?? 0) + IMPLEMENTING + check)));
  const chain = Math.max(...tasks.map(({ id, isRefused }) => (starts.get(id) ?? 0) + (isRefused ? 2 : 1) * round));
  const turns = Math.ceil(sum(tasks, ({ isRefused }) => (isRefused ? 2 : 1)) / IMPLEMENTERS);
  // The check also runs once on the base, and once in a fresh worktree.
  return Math.max(chain, (turns - 1) * IMPLEMENTING + round) + 2 * check;
}

/**
 * Runs the plans at once, each with an engine of its own. Nothing is made or removed while one is being timed.
 * @param {Plan[]} plans @param {Variant} variant @param {string[]} flags @param {number} unitSeconds
 */
async function runAll(plans, variant, flags, unitSeconds) {
  const prepared = plans.map((plan) => ({ plan, scratch: prepare(plan, variant, unitSeconds) }));
  const runs = prepared.map(({ plan, scratch }) => timeRun(scratch, plan, flags));
  await Promise.allSettled(runs);
  try {
    const times = await Promise.all(runs);
    return prepared.map(({ plan, scratch }, index) => ({ seconds: times[index] ?? 0, ...outcome(scratch, plan) }));
  } finally {
    for (const { scratch } of prepared) scratch.remove();
  }
}

/** @param {Plan} plan @param {Variant} variant @param {number} unitSeconds */
function prepare({ name, text, tasks }, { hasCheck }, unitSeconds) {
  const scratch = new Scratch({ [`docs/plans/${name}.md`]: text });
  const spend = (/** @type {string} */ what, /** @type {number} */ units) =>
    `echo "${what} ${units}" >> "$HOME/stages"; sleep ${units * unitSeconds}`;
  // A task's work is one file, so whether a worktree has it is plain to see.
  scratch.write(
    'bin/agent',
    `#!/bin/sh
report() { printf '{"status": "%s"%s}' "$1" "$2" > "$KLIQUE_REPORT"; exit; }
work="built/$KLIQUE_TASK"
if [ "$KLIQUE_ROLE" != implementer ]; then
  ${spend('review', 1)}
  [ "$KLIQUE_ROLE" = spec-reviewer ] && [ "$(cat "$work")" = flawed ] && report needs-changes
  report approved
fi
lacking=
while read -r need; do [ -e "built/$need" ] || lacking="$lacking\${lacking:+, }$need"; done < "$HOME/needs/$KLIQUE_TASK"
if [ -n "$lacking" ]; then
  ${spend('gave-up', 1)}
  report blocked ", \\"needs\\": [$lacking]"
fi
${spend('implement', IMPLEMENTING)}
mkdir -p built
result=sound
[ -e "$HOME/refused/$KLIQUE_TASK" ] && [ ! -e "$work" ] && result=flawed
echo $result > "$work"
report complete
`,
  );
  scratch.write('bin/project-check', `#!/bin/sh\n${spend('check', 1)}\n`);
  const verify = hasCheck ? ['project-check'] : [];
  scratch.write('k/config.json', JSON.stringify({ default_program: 'agent', final_review: false, verify }));
  for (const { id, needs, isRefused } of tasks) {
    scratch.write(`needs/${id}`, needs.map((need) => `${need}\n`).join(''));
    if (isRefused) scratch.write(`refused/${id}`, '');
  }
  return scratch;
}

/** @param {Scratch} scratch @param {Plan} plan @param {string[]} flags */
async function timeRun({ repo, env }, { name }, flags) {
  const start = performance.now();
  await promisify(execFile)('klique', ['run', `docs/plans/${name}.md`, '--yes', ...flags], { cwd: repo, env });
  return (performance.now() - start) / 1000;
}

/** @param {Scratch} scratch @param {Plan} plan */
function outcome(scratch, { name, tasks }) {
  const commits = scratch.run('git', 'log', '-z', '--format=%T %B', `HEAD..klique/${name}`);
  if (commits.split('\0').length - 1 !== tasks.length) throw new Error(`${name} did not get one commit a task.`);
  const lines = readFileSync(join(scratch.root, 'stages'), 'utf8').trim().split('\n');
  const stages = lines.map((line) => line.split(' '));
  const times = (/** @type {string} */ stage) => stages.filter(([what]) => what === stage).length;
  const agentUnits = sum(stages, ([what, units]) => (what === 'check' ? 0 : Number(units)));
  return { commits, agentUnits, checks: times('check'), gaveUp: times('gave-up') };
}

/** @template T @param {T[]} items @param {(item: T) => number} amountOf */
function sum(items, amountOf) {
  return items.reduce((total, item) => total + amountOf(item), 0);
}
