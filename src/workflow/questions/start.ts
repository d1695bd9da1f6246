import { oneLine } from '../../text/printable.ts';
import { count, indent, shortId, someOf } from '../../text/words.ts';
import type { Asking } from '../change.ts';
import { commandsOfRun, pushCommands, rolesOf } from '../consent/commands.ts';
import { remotesOf } from '../delivery/deliveries.ts';
import {
  afterPrMode,
  deliveriesInScope,
  deliveriesToCome,
  getsFinalReview,
  getsPushed,
  outcomeOf,
} from '../delivery/due.ts';
import { paceOf } from '../parallel/ahead.ts';
import { baseOf, fixGateMode, gateMode, isOpen, tasksInScope } from '../queries.ts';
import { describeBudget } from '../run/budget.ts';
import type { Run, Task } from '../state.ts';
import { agentOf, reviewersOf, STAGE_OF_ROLE } from '../task/roles.ts';
import { ROLE_NAMES } from '../wording.ts';
import { UNPUSHED, whereItGoes } from './delivery.ts';
import { asking } from './questions.ts';

const MAX_TITLES = 40;
const MAX_OWNERS = 3;

/** Says all that a run would do. Commands are never shortened: a `yes` to this is what lets them run. */
export function startQuestion(run: Run): Asking {
  const unfinished = tasksInScope(run).filter((task) => task.phase !== 'done');
  const tasks = unfinished.filter(isOpen);
  const { setup, verify, verify_prompt: prompt } = run.settings;
  const unchecked = verify.length > 0 ? [] : tasks.filter(({ checks }) => checks.length === 0);
  const isPushing = deliveriesInScope(run).some((delivery) => getsPushed(run, delivery));
  const byTask = (list: Task[], pick: (task: Task) => string[]) =>
    list.flatMap((task) => pick(task).map((command): Row => [`task ${task.address}`, command]));
  const commands: Row[] = [
    ...setup.map((command): Row => ['set-up', command]),
    ...verify.map((command): Row => ['every task', command]),
    ...(prompt ? [['verifier', prompt] satisfies Row] : []),
    ...(run.settings.notify?.from_repo ? [['at a question', run.settings.notify.command] satisfies Row] : []),
    ...checkRows(unfinished).filter(([, command]) => !verify.includes(command)),
  ];
  const named = new Set([
    ...commands.map(([, command]) => command),
    ...rolesOf(run).map((role) => agentOf(run, role).command),
    ...(isPushing ? pushCommands(run) : []),
  ]);
  // Such as those of a fix on a section that was not asked for.
  const others = commandsOfRun(run).filter((command) => !named.has(command));
  return asking(
    'start',
    tasks.length > 0 ? `Run ${count(tasks.length, 'task')} of ${run.name}` : `Deliver the finished work of ${run.name}`,
    titles(tasks),
    table([...agentRows(run), ...branchRows(run), pushRow(run, isPushing), ...effortRows(run, tasks)]),
    section('Commands that klique will run', [...commands, ...others.map((command): Row => ['also', command])]),
    section(
      'Tasks for which the plan sets the reviews',
      byTask(tasks, ({ reviews }) => (reviews ? [reviews.join(', ') || 'none'] : [])),
    ),
    unchecked.length > 0 &&
      `No check covers task ${someOf(
        unchecked.map(({ address }) => address),
        12,
      )}. "verify" in .klique/config.json names the project's own tests.`,
    section(
      'Steps of the plan that push, merge or publish; klique tells the agents to leave them out',
      byTask(tasks, (task) => task.outward),
    ),
    run.remarks.filter((remark) => isPushing || !remark.startsWith(UNPUSHED)).join('\n'),
  );
}

/** Most plans repeat one check in every task, and a list of repeats would hide the one that differs. */
function checkRows(tasks: readonly Task[]): Row[] {
  const owners = new Map<string, Set<string>>();
  for (const { address, checks } of tasks)
    for (const command of checks) owners.set(command, (owners.get(command) ?? new Set<string>()).add(address));
  return [...owners].map(([command, addresses]) => [
    addresses.size > MAX_OWNERS
      ? count(addresses.size, 'task')
      : `${addresses.size > 1 ? 'tasks' : 'task'} ${[...addresses].join(', ')}`,
    command,
  ]);
}

export function newCommandsQuestion(commands: readonly string[]): Asking {
  return asking(
    'start',
    'The plan, the config or -p changed, and klique would now also run:',
    indent(commands.join('\n')),
  );
}

type Row = [label: string, value: string];

function titles(tasks: readonly Task[]): string {
  const shown = tasks.slice(0, MAX_TITLES).map((task): Row => [task.address, oneLine(task.title)]);
  const rest = tasks.length - shown.length;
  return indent(table(rest > 0 ? [...shown, ['…', `and ${rest} more`]] : shown));
}

function agentRows(run: Run): Row[] {
  const roles = rolesOf(run);
  const commands = [...new Set(roles.map((role) => agentOf(run, role).command))];
  const rows = commands.map((command, index): Row => {
    const names = roles.filter((role) => agentOf(run, role).command === command).map((role) => ROLE_NAMES[role]);
    return [index === 0 ? 'Agents' : '', `${command}  (${names.join(', ')})`];
  });
  const fallbacks = new Set(roles.flatMap((role) => run.settings.fallbacks[STAGE_OF_ROLE[role]]?.command ?? []));
  const { escalation } = run.settings;
  return [
    ...rows,
    ...[...fallbacks].map((command): Row => ['', `${command}  (at a usage limit)`]),
    ...(escalation ? [['', `${escalation.command}  (the last fix round)`] satisfies Row] : []),
  ];
}

function branchRows(run: Run): Row[] {
  const deliveries = deliveriesToCome(run);
  return deliveries.map((delivery, index): Row => {
    const { name } = baseOf(run, delivery);
    const from = name === run.base.name ? `${name} (${shortId(run.base.commit)})` : name;
    return [index === 0 ? 'Branch' : '', `${delivery.branch}, from ${from}, in a worktree of its own`];
  });
}

function pushRow(run: Run, isPushing: boolean): Row {
  const outcomes = run.only === null ? deliveriesInScope(run).map((delivery) => outcomeOf(run, delivery)) : [];
  if (isPushing) return ['Push', `when a branch is done: ${whereItGoes(run)}`];
  if (outcomes.includes('pr') && !remotesOf(run))
    return ['Push', 'nothing is pushed: there is no remote, so the branch is the delivery'];
  return ['Push', `nothing is pushed${outcomes.includes(null) ? ' unless you ask for it at the end' : ''}`];
}

function effortRows(run: Run, tasks: readonly Task[]): Row[] {
  const taskCount = tasks.length;
  const reviews = tasks.flatMap((task) => reviewersOf(run, task)).length;
  const deliveries = deliveriesToCome(run);
  const finals = deliveries.filter((delivery) => getsFinalReview(run, delivery)).length;
  const { yes } = run.flags;
  const gates = [
    !yes && deliveries.some(({ named }) => !named) && "each section's branch name",
    afterPrMode(run) === 'ask' && deliveries.length > 1 && 'whether to go on after each pull request',
    gateMode(run) === 'gated' && `${count(taskCount, 'approval')}, one before each commit`,
    gateMode(run) === 'deferred' && `${count(taskCount, 'approval')}, which may wait until before the push`,
    fixGateMode(run) === 'gated' && reviews > 0 && 'each review that asks for changes',
    !run.settings.auto_verify && 'each time that the implementer finishes',
  ].filter(Boolean);
  return [
    ['Effort', `about ${count(taskCount + reviews + finals, 'agent run')}, more with fix rounds`],
    ...(describeBudget(run) ? [['Budget', describeBudget(run)] satisfies Row] : []),
    ...paceRows(run),
    ['Gates', gates.join('; ') || 'none; klique asks only when a task is stuck'],
  ];
}

function paceRows(run: Run): Row[] {
  const { parallel, lookAhead } = paceOf(run);
  const ways = [
    parallel > 1 && `up to ${parallel} side by side, where the plan declares them independent`,
    lookAhead > 0 && `up to ${lookAhead} ahead of a task in review`,
  ].filter(Boolean);
  return ways.length > 0 ? [['Pace', ways.join('; ')]] : [];
}

function section(heading: string, rows: Row[]): string | false {
  return rows.length > 0 && `${heading}:\n${indent(table(rows))}`;
}

function table(rows: readonly Row[]): string {
  const width = rows.reduce((widest, [label]) => Math.max(widest, label.length), 0) + 2;
  return rows
    .map(([label, value]) => label.padEnd(width) + value.replaceAll('\n', `\n${' '.repeat(width)}`))
    .join('\n');
}
