import { clockTime } from '../../text/time.ts';
import { count, duration, someOf } from '../../text/words.ts';
import { tasksNamed } from '../../wording/terms.ts';
import type { Run } from '../../workflow/state.ts';
import type { Gain } from '../summary/gain.ts';
import { alertsOf } from './alerts.ts';
import type { DeliveryView, QuestionView, RunView, TaskView } from './views.ts';

export { choicesOf } from '../../wording/choices.ts';
export { describeMissingBase } from '../../wording/queue.ts';

export { tasksNamed };

// The words in which the CLI and the screen both show a view.

const STAGE_LABELS = {
  planned: 'planned',
  implementing: 'implement',
  verifying: 'verifying',
  spec_review: 'spec-review',
  quality_review: 'qual-review',
  done: 'done',
};

/** Gives a label such as `implement (v:2)`, where 2 is how often the checks have run. */
export function stageLabel(task: TaskView): string {
  const { phase, skipped, advance, extra, waits_until: until, verify_attempts: attempts } = task;
  if (task.is_pass_outdated) return 'outdated';
  if (task.passed !== null) return task.passed ? 'passed' : 'not passed';
  if (advance === 'commit' || (task.awaits_approval && !task.under_way)) return 'approve?';
  if (task.queued) return 'ready';
  if (task.under_way && task.wait?.cause === 'held_back') return 'held back';
  if (task.under_way && task.wait) return task.wait.cause === 'checks' ? 'to check' : 'to implement';
  if (task.agent?.second) return 'reviews';
  if (until) return `waits, ${clockTime(Date.parse(until)).slice(4)}`;
  if (extra === 'final_review') return 'final-review';
  if (skipped) return 'skipped';
  if (task.unchanged) return 'no change needed';
  return STAGE_LABELS[phase] + (phase === 'implementing' && attempts > 0 ? ` (v:${attempts})` : '');
}

export function progressOf({
  mode,
  far,
  busy,
  queued,
  only_watching: isOnlyWatching,
  tasks,
  deliveries,
}: {
  mode: Run['mode'] | null;
  far?: RunView['far'];
  busy: boolean;
  queued?: RunView['queued'];
  only_watching: boolean;
  tasks: TaskView[];
  deliveries: DeliveryView[];
}) {
  const current = tasks.filter(({ stale, extra }) => !stale && extra !== 'final_review');
  const [done, total] = [current.filter(({ phase }) => phase === 'done').length, current.length];
  const open = deliveries.filter(({ pr_state: state }) => state === 'open');
  const moving = { queued: 'queued', running: 'running', paused: 'pausing', stopped: 'stopping', finished: '' };
  const resting = {
    queued: queued ? `queued: ${queued.text}` : 'queued',
    running: isOnlyWatching ? `watching ${count(open.length, 'pull request')}` : 'waits for you',
    paused: 'paused',
    stopped: 'stopped',
    finished: done < total ? 'idle' : tasks[0] && tasks[0].passed !== null ? stageLabel(tasks[0]) : 'finished',
  };
  const last = mode ? (busy ? moving : resting)[mode] : 'not started';
  const state = far?.unreachable ? `unreachable since ${clockTime(Date.parse(far.unreachable.since))}` : last;
  const alerts = alertsOf({ tasks, deliveries }).length;
  return {
    done,
    total,
    state,
    progress: `${done}/${total} done, ${state}${alerts > 0 ? `, ${count(alerts, 'alert')}` : ''}`,
  };
}

/** Accepting an alert may commit or push a secret, and `a` is a habit from the gate. So the whole word has to be typed. */
export function mustSpellOut({ kind }: QuestionView, choice: string): boolean {
  return kind === 'alert' && choice === 'accept';
}

/** What a task is doing, or waiting for. */
export function doingOf({ activity, wait }: TaskView): string | null {
  return activity ?? wait?.text ?? null;
}

/** The stage and the cause of a wait, where there is room for only a few words. */
export function shortLabel(task: TaskView): string {
  const { wait } = task;
  if (wait?.cause === 'need') return `needs ${someOf(wait.tasks, 2)}`;
  if (wait?.cause === 'held_back') return `held back for ${wait.tasks.at(-1)}`;
  if (wait?.cause === 'too_far') return 'later';
  if (!wait && task.slot !== null && task.phase === 'planned') return 'starting';
  return wait?.cause === 'implementers' || wait?.cause === 'checks' ? 'no place' : stageLabel(task);
}

export function standsOn({ stands_on: under }: TaskView): string | false {
  return under.length > 0 && `ahead of ${tasksNamed(under)}`;
}

/** A smaller factor would read as "1.0 times faster". */
const LEAST_GAIN = 1.05;

export function gainText({ factor, agents_ms: agentsMs }: Gain): string {
  const pace = factor < LEAST_GAIN ? 'No faster' : `${factor.toFixed(1)} times faster`;
  return `${pace} than its agents one after another (${duration(agentsMs)})`;
}

export function gainLabel(gain: Gain | null): string | false {
  return gain !== null && gain.factor >= LEAST_GAIN && `${gain.factor.toFixed(1)}× faster`;
}

/** What a person should know of a far run beyond its progress, a sentence each. */
export function farNotes({ far }: Pick<RunView, 'far'>): string[] {
  if (!far?.unreachable) return far?.notes ?? [];
  const { since, problem, cure } = far.unreachable;
  const lead = `${far.host} has not been reached since ${clockTime(Date.parse(since))}, and the run is shown as it was then.`;
  return [[lead, problem, cure].filter(Boolean).join(' '), ...far.notes];
}
