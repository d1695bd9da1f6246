import { oneLine } from '../../text/printable.ts';
import { type Change, update } from '../change.ts';
import { isUnmerged, labelOf, tasksOf } from '../delivery/deliveries.ts';
import type { OutlineDelivery, OutlineTask, Reading } from '../events.ts';
import { hasAgentAtWork } from '../next.ts';
import { isOpen, isPastStart, nameOf } from '../queries.ts';
import { keyOfTask, matchTasks } from '../run/task-identity.ts';
import { termsInForce, widenedKeys } from '../state/sandbox.ts';
import type { AgentSpec, Delivery, Run, Settings, Task } from '../state.ts';
import { levelOf, loweredKinds } from '../task/alerts.ts';

/** Finds the edits of the plan and the config that need the person's yes, and keeps them out of force until then. */

interface Edit {
  id: string;
  /** A `safeguard` is taken away; a `command` or an address is new; `trust` is placed in a mark, a brief or a budget. */
  kind: 'safeguard' | 'command' | 'trust';
  text: string;
  commands: string[];
  /** The edit can have no effect for now, so it is not worth a question. */
  isMoot?: boolean;
  /** Puts what is in force in its place, in the reading that it was found in. */
  undo(): void;
}

type Found = Omit<Edit, 'id' | 'undo' | 'commands'> & { commands?: string[] };
type Rule<K extends keyof Settings> = (before: Settings[K], after: Settings[K], run: Run) => Found | false;

const GATE_STRENGTH = { auto: 0, deferred: 1, gated: 2 };

const RULES: { [K in keyof Settings]?: Rule<K> } = {
  verify: (before, after) => checksEdit('Every task', before, after) || newCommands('verify', before, after),
  verify_delivery: (before, after) =>
    checksEdit('Every branch', before, after) || newCommands('verify_delivery', before, after),
  format: (before, after) => newCommands('format', before, after),
  alerts: (before, after) => {
    const lowered = loweredKinds(before, after).map((kind) => `${kind} to "${levelOf(after, kind)}"`);
    return lowered.length > 0 && safeguard(`Alerts would be lowered: ${lowered.join(', ')}.`);
  },
  protected_paths: (before, after) => {
    const dropped = without(before, after);
    return dropped.length > 0 && safeguard(`These paths would no longer be protected: ${dropped.join(', ')}`);
  },
  sandbox: (before, after, { flags }) => {
    const [was, now] = [before, after].map((terms) => termsInForce(terms, flags.sandbox));
    if (!was) return false;
    if (!now) return safeguard('Agents, checks and hooks would run without the sandbox.');
    const widened = widenedKeys(was, now).map((key) => `${key} would be ${JSON.stringify(now[key])}`);
    return widened.length > 0 && safeguard(`The sandbox would be wider: ${widened.join('; ')}.`);
  },
  reviews: (before, after) => reviewsEdit('Tasks', before, after),
  verify_prompt: (before, after) =>
    before === null
      ? newCommands('verify_prompt', [], listOf(after))
      : checksEdit('Every task', [before], listOf(after)),
  final_review: (before, after) => before && !after && safeguard('There would be no final review.'),
  clean_check: (before, after) => before && !after && safeguard('No branch would be checked in a fresh worktree.'),
  auto_verify: (before, after) => !before && after && safeguard('klique would not wait for you before the checks.'),
  task_gate_mode: (before, after, { flags, auto_gate: isAuto }) =>
    GATE_STRENGTH[after] < GATE_STRENGTH[before] &&
    !(flags.gate || flags.yes || isAuto) &&
    safeguard(`The gate before each commit would be ${after}, and no longer ${before}.`),
  fix_gate_mode: (before, after, { flags }) =>
    before !== after && after === 'auto' && !flags.yes && safeguard('You would not see reviews that ask for changes.'),
  after_pr: (before, after, { flags }) =>
    before !== after &&
    after === 'continue' &&
    !(flags.after_pr || flags.yes) &&
    safeguard('The run would go on unasked after a pull request.'),
  budget: (before, after) =>
    (['usd', 'tokens', 'minutes'] as const).some((unit) => (after[unit] ?? Infinity) > (before[unit] ?? Infinity)) && {
      kind: 'trust',
      text: `The budget would be ${JSON.stringify(after)}, and no longer ${JSON.stringify(before)}.`,
    },
  prompts: (before, after = {}) => {
    const roles = Object.keys({ ...before, ...after }).filter((role) => before && before[role] !== after[role]);
    return roles.length > 0 && { kind: 'trust', text: `.klique/prompts/ has another brief for: ${roles.join(', ')}` };
  },
  trusted_bots: (before, after, { watch }) => {
    const added = without(after, before);
    return (
      watch !== null &&
      added.length > 0 &&
      safeguard(`Agents would get the comments of these bots unasked: ${added.join(', ')}`)
    );
  },
  setup: (before, after) => newCommands('setup', before, after),
  agents: (before, after) => newAgents(Object.values(before), Object.values(after)),
  fallbacks: (before, after) => newAgents(Object.values(before), Object.values(after)),
  escalation: (before, after) => newAgents(listOf(before), listOf(after)),
  notify: (before, after) => newCommands('notify_command', listOf(before?.command), listOf(after?.command)),
  pr_command: (before, after) => newCommands('pr_command', listOf(before), listOf(after)),
  push_remote: (before, after) => newAddress('push_remote', before, after),
  pr_remote: (before, after) => newAddress('pr_remote', before, after),
  forge_url: (before, after) => newAddress('forge_url', before?.url, after?.url),
};

/** What the person has just allowed: the `edits` that they were asked about, or by a flag any new `commands`. */
export type Allowed = 'edits' | 'commands' | null;

/**
 * The reading without the edits that wait for the person's yes. Taking a safeguard away always does. A done mark, or a
 * command that `--yes` would let through, does when an agent was at work as it appeared.
 */
export function withhold(change: Change, offered: Reading, allowed: Allowed): Reading {
  const { run } = change;
  const reading: Reading = {
    settings: { ...offered.settings },
    tasks: offered.tasks.map((task) => ({ ...task })),
    deliveries: offered.deliveries.map((one) => ({ ...one, tracked: one.tracked && { ...one.tracked } })),
  };
  const earlier = new Map(run.withheld.map((edit) => [edit.id, edit]));
  // Before the person's yes, the start question shows everything.
  const isAgreed = isPastStart(run) || hasAgentAtWork(run);
  const mayBeByAgent = change.runsOfCheckout.some(hasAgentAtWork);
  const needsYes = ({ kind }: Edit) =>
    kind === 'safeguard' || (mayBeByAgent && (kind === 'trust' || (run.flags.yes === true && allowed !== 'commands')));

  run.withheld = editsIn(reading, run).flatMap((edit) => {
    const { id, text, commands, isMoot = false } = edit;
    const known = earlier.get(id);
    const isDeclined = known?.text === text && known.is_declined;
    const isWithheld = isDeclined || (allowed !== 'edits' && (known || (isAgreed && needsYes(edit))));
    if (!isWithheld) return [];
    edit.undo();
    return { id, text, commands, is_declined: isDeclined || isMoot };
  });
  run.offered = run.withheld.some(({ is_declined: isDeclined }) => !isDeclined) ? offered : null;
  return reading;
}

function editsIn(reading: Reading, run: Run): Edit[] {
  const known = counterparts(reading.tasks, run);
  const keys = Object.keys(RULES).filter((key): key is keyof Settings => key in RULES);
  return [
    ...keys.flatMap((key) => settingEdit(key, reading.settings, run)),
    ...reading.tasks.flatMap((after, index) =>
      listOf(known[index]).flatMap((task) => taskEdits(task, after, run, reading)),
    ),
    ...reading.deliveries.flatMap((after) =>
      run.deliveries.filter(({ id }) => id === after.id).flatMap((delivery) => sectionEdit(delivery, after, run)),
    ),
  ];
}

type Counterpart = Pick<Task, 'key' | 'phase' | 'work' | 'checks' | 'reviews' | 'ends_red' | 'marked_done'>;

/** Finds what each task is compared with. A new task counts as not done, and as the open task whose number it takes. */
function counterparts(tasks: readonly OutlineTask[], run: Run): Counterpart[] {
  const known = run.tasks.filter(({ extra }) => !extra);
  const matches = matchTasks(known, tasks);
  const matched = new Set(matches);
  const replaced = new Map(known.filter((task) => isOpen(task) && !matched.has(task)).map((task) => [task.id, task]));
  let count = known.length;
  return tasks.map(
    (task, index) =>
      matches[index] ?? {
        ...(replaced.get(task.id) ?? task),
        key: keyOfTask(++count),
        phase: 'planned',
        work: null,
        marked_done: false,
      },
  );
}

function settingEdit<K extends keyof Settings>(key: K, settings: Settings, run: Run): Edit[] {
  const before = run.settings[key];
  const rule: Rule<K> | undefined = RULES[key];
  return edit(key, rule?.(before, settings[key], run), () => {
    settings[key] = before;
  });
}

function taskEdits(task: Counterpart, after: OutlineTask, { settings }: Run, reading: Reading): Edit[] {
  const who = `Task ${after.address}`;
  const ofField = (field: 'checks' | 'reviews' | 'ends_red' | 'marked_done', found: Found | false) =>
    edit(`${task.key} ${field}`, found, () => update(after, { [field]: task[field] }));
  const checks = checksEdit(
    who,
    task.checks.filter((command) => !settings.verify.includes(command) || after.checks.includes(command)),
    after.checks,
  );
  // A finished task's checks still run in the fresh worktree, but tidying them is nothing to ask the person about.
  if (task.phase === 'done') return ofField('checks', checks && { ...checks, kind: 'trust' });
  const endsRed = after.ends_red && !task.ends_red && settings.verify.length > 0;
  const isMarked = after.marked_done && !task.marked_done;
  const losing = (usual: Settings['reviews']) =>
    reviewsEdit(who, task.reviews ?? usual, after.reviews ?? settings.reviews);
  // The question also names a review that the same save adds to the config, since the task would miss that too.
  const added = after.reviews ? reading.settings.reviews : [];
  return [
    ...ofField('checks', checks),
    ...ofField('reviews', losing(settings.reviews) && losing([...settings.reviews, ...added])),
    ...ofField('ends_red', endsRed && safeguard(`${who} could end with the project's checks failing.`)),
    ...ofField(
      'marked_done',
      isMarked && {
        kind: 'trust',
        text: `${oneLine(nameOf(after))} is marked as done in the plan, so it would not be built.`,
        isMoot: task.work !== null,
      },
    ),
  ];
}

function sectionEdit(delivery: Delivery, { tracked }: OutlineDelivery, run: Run): Edit[] {
  const { id, marked, record } = delivery;
  if (tracked?.marked !== 'completed' || marked === 'completed' || record) return [];
  const text = `${labelOf(delivery)} is marked completed in tasks.json, so it would not be built or delivered.`;
  const hasWork = isUnmerged(delivery) || tasksOf(run, delivery).some(isOpen);
  return edit(`section ${id}`, hasWork && { kind: 'trust', text }, () => update(tracked, { marked }));
}

function checksEdit(who: string, before: readonly string[], after: readonly string[]): Found | false {
  const [dropped, commands] = [without(before, after), without(after, before)];
  const instead = commands.length > 0 ? `\nIt would be checked by: ${commands.join('\n')}` : '';
  const text = `${who} would no longer be checked by: ${dropped.join('\n')}${instead}`;
  return dropped.length > 0 && { kind: 'safeguard', text, commands };
}

function reviewsEdit(who: string, before: Settings['reviews'], after: Settings['reviews']): Found | false {
  const covered = (kinds: Settings['reviews']) =>
    (['spec', 'quality'] as const).filter((kind) => kinds.includes(kind) || kinds.includes('combined'));
  const dropped = without(covered(before), covered(after));
  return dropped.length > 0 && safeguard(`${who} would get no ${dropped.join(' or ')} review.`);
}

function newAgents(before: readonly AgentSpec[], after: readonly AgentSpec[]): Found | false {
  const [known = [], now = []] = [before, after].map((agents) => agents.map(({ command }) => command));
  return newCommands('an agent', known, now);
}

function newCommands(role: string, before: readonly string[], after: readonly string[]): Found | false {
  const commands = without(after, before);
  const text = `As ${role}, klique would run: ${commands.join('\n')}`;
  return commands.length > 0 && { kind: 'command', text, commands };
}

function newAddress(key: string, before?: string | null, after?: string | null): Found | false {
  return before !== after && { kind: 'command', text: `${key} would be ${after ?? 'unset'}.` };
}

function safeguard(text: string): Found {
  return { kind: 'safeguard', text };
}

function edit(id: string, found: Found | false | undefined, undo: () => void): Edit[] {
  return found ? [{ id, commands: [], ...found, undo }] : [];
}

function without(all: readonly string[], others: readonly string[]): string[] {
  return [...new Set(all)].filter((one) => !others.includes(one));
}

function listOf<T>(value: T | null | undefined): T[] {
  return value === null || value === undefined ? [] : [value];
}
