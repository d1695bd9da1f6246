import { commandsOfRun, pushCommands, rolesOf } from '../consent/commands.ts';
import { destinationOf } from '../delivery/deliveries.ts';
import {
  afterPrMode,
  deliveriesInScope,
  deliveriesToCome,
  getsFinalReview,
  getsPushed,
  outcomeOf,
} from '../delivery/due.ts';
import { forecastOf } from '../parallel/forecast.ts';
import { paceOf } from '../parallel/pace.ts';
import { awaitsBase, baseOf, fixGateMode, gateMode, isOpen, isUnattended, tasksInScope } from '../queries.ts';
import { termsInForce } from '../state/sandbox.ts';
import type { Asking, Overview, Run, Task } from '../state.ts';
import { levelOf, loweredKinds } from '../task/alerts.ts';
import { projectChecks } from '../task/checks.ts';
import { agentOf, reviewersOf, STAGE_OF_ROLE } from '../task/roles.ts';
import { openPullRequests, watchTerms } from '../watch/watching.ts';

const MAX_TITLES = 40;
/** Even a plain chain gains up to 1.5 times from overlapping its reviews, so this takes tasks that are independent. */
const CLEAR_GAIN = 1.7;

/** Holds all that a run would do. No command is left out: a `yes` to this is what lets them run. */
export function startQuestion(run: Run): Asking {
  const { settings } = run;
  const tasks = tasksInScope(run).filter(isOpen);
  const deliveries = deliveriesToCome(run);
  const roles = rolesOf(run);
  const agents = [...new Set(roles.map((role) => agentOf(run, role).command))];
  const isPushing = deliveriesInScope(run).some((delivery) => getsPushed(run, delivery));
  const reviews = tasks.flatMap((task) => reviewersOf(run, task)).length;
  const { isFast, parallel, lookAhead } = paceOf(run);
  const taskGate = gateMode(run);
  const gates = [
    !isUnattended(run) && deliveries.some(({ named }) => !named) && 'branch',
    afterPrMode(run) === 'ask' && deliveries.length > 1 && 'after_pr',
    taskGate !== 'auto' && taskGate,
    fixGateMode(run) === 'gated' && reviews > 0 && 'review',
    !settings.auto_verify && 'advance',
  ] as const;
  const stackOn = (awaitsBase(run) && run.queue?.stack_on?.name) || null;
  const sandbox = termsInForce(settings.sandbox, run.flags.sandbox) ?? (settings.sandbox.enabled && 'off');
  const overview: Overview = {
    plan: run.name,
    ...(run.review && { review: run.review }),
    ...(run.asked && { asked: run.asked }),
    task_count: tasks.length,
    first_tasks: tasks.slice(0, MAX_TITLES),
    agents: agents.map((command) => ({
      command,
      roles: roles.filter((role) => agentOf(run, role).command === command),
    })),
    fallbacks: [...new Set(roles.flatMap((role) => settings.fallbacks[STAGE_OF_ROLE[role]]?.command ?? []))],
    escalation: settings.escalation?.command ?? null,
    branches: deliveries.map((delivery) => {
      const { name } = baseOf(run, delivery);
      if (name !== run.base.name) return { branch: delivery.branch, base: name, commit: null };
      const base = stackOn ? `the branch of ${stackOn}` : name;
      return { branch: delivery.branch, base, commit: awaitsBase(run) ? null : run.base.commit };
    }),
    push: pushOf(run, isPushing),
    watch: run.watch && watchTerms(run),
    queue: awaitsBase(run) ? { base: run.base.name, stack_on: stackOn } : null,
    agent_runs:
      (run.review ? 0 : tasks.length) +
      reviews +
      deliveries.filter((delivery) => getsFinalReview(run, delivery)).length,
    ...(sandbox && { sandbox }),
    budget: settings.budget,
    pace: { parallel, look_ahead: lookAhead, is_fast: isFast },
    forecast: forecastFor(run, tasks),
    gates: gates.filter((gate) => gate !== false),
    commands: commandsOf(run, [...agents, ...(isPushing ? pushCommands(run) : [])]),
    own_reviews: tasks.flatMap(({ address, reviews }) => (reviews ? { address, reviews } : [])),
    lowered_alerts: loweredKinds({}, settings.alerts).map((kind) => ({ kind, level: levelOf(settings.alerts, kind) })),
    unchecked: tasks.flatMap(({ address, checks }) => (projectChecks(run).length + checks.length > 0 ? [] : address)),
    outward: tasks.filter(({ outward }) => outward.length > 0),
    remarks: [...(run.site?.remarks ?? []), ...run.remarks].filter((remark) => isPushing || typeof remark === 'string'),
  };
  return { kind: 'start', cause: { kind: 'run', ...overview } };
}

/** For a run whose own work has been agreed to, or is over. */
export function watchQuestion(run: Run): Asking {
  const [of, terms] = [openPullRequests(run), watchTerms(run)];
  return { kind: 'start', cause: { kind: 'watch', plan: run.name, of, terms, commands: commandsOfRun(run) } };
}

/** `--fast` is suggested only to a person who has chosen no pace. */
function forecastFor(run: Run, tasks: readonly Task[]): Overview['forecast'] {
  const { isFast, parallel, lookAhead } = paceOf(run);
  if (tasks.length < 2) return null;
  if (isFast) return forecastOf(run, tasks, parallel);
  if (parallel > 1 || lookAhead > 0 || run.flags.fast === false) return null;
  const forecast = forecastOf(run, tasks, paceOf({ ...run, flags: { ...run.flags, fast: true } }).parallel);
  return forecast.gain >= CLEAR_GAIN ? forecast : null;
}

/** A task's check comes once, with the tasks that use it: a list of repeats would hide the one that differs. */
function commandsOf(run: Run, shownElsewhere: readonly string[]): Overview['commands'] {
  const { setup, format, verify, verify_delivery: slow, verify_prompt: prompt, notify } = run.settings;
  const owners = new Map<string, Set<string>>();
  for (const { address, checks } of tasksInScope(run).filter(({ phase }) => phase !== 'done'))
    for (const command of checks) owners.set(command, (owners.get(command) ?? new Set<string>()).add(address));
  const used = (use: Overview['commands'][number]['use'], commands: string[]) =>
    commands.map((command) => ({ command, use }));
  const known = [
    ...used('setup', setup),
    ...used('format', format),
    ...used('verify', verify),
    ...used('verify_delivery', slow),
    ...used('verifier', prompt ? [prompt] : []),
    ...used('notify', notify?.from_repo ? [notify.command] : []),
    ...[...owners].flatMap(([command, addresses]) => (verify.includes(command) ? [] : used([...addresses], [command]))),
  ];
  const shown = new Set([...known.map(({ command }) => command), ...shownElsewhere]);
  // These belong, for one, to a fix on a section that was not asked for.
  const others = commandsOfRun(run).filter((command) => !shown.has(command));
  return [...known, ...used('other', others)];
}

function pushOf(run: Run, isPushing: boolean): Overview['push'] {
  const destination = destinationOf(run);
  if (destination && isPushing) return destination;
  const outcomes = run.only === null ? deliveriesInScope(run).map((delivery) => outcomeOf(run, delivery)) : [];
  if (!destination && outcomes.includes('pr')) return 'no_remote';
  return outcomes.includes(null) ? 'if_asked' : 'never';
}
