import { clockTime } from '../../text/time.ts';
import { count } from '../../text/words.ts';
import type { Run } from '../../workflow/state.ts';
import { alertsOf } from './alerts.ts';
import type { DeliveryView, QuestionView, TaskView } from './views.ts';

export { choicesOf } from '../../wording/choices.ts';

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
  if (advance === 'commit' || (task.awaits_approval && phase === 'done')) return 'approve?';
  if (task.queued) return 'ready';
  if (until) return `waits, ${clockTime(Date.parse(until)).slice(4)}`;
  if (extra === 'final_review') return 'final-review';
  if (skipped) return 'skipped';
  return STAGE_LABELS[phase] + (phase === 'implementing' && attempts > 0 ? ` (v:${attempts})` : '');
}

export function progressOf({
  mode,
  busy,
  tasks,
  deliveries,
}: {
  mode: Run['mode'] | null;
  busy: boolean;
  tasks: TaskView[];
  deliveries: DeliveryView[];
}) {
  const current = tasks.filter(({ stale, extra }) => !stale && extra !== 'final_review');
  const [done, total] = [current.filter(({ phase }) => phase === 'done').length, current.length];
  const moving = { running: 'running', paused: 'pausing', stopped: 'stopping', finished: '' };
  const resting = {
    running: 'waits for you',
    paused: 'paused',
    stopped: 'stopped',
    finished: done < total ? 'idle' : 'finished',
  };
  const state = mode ? (busy ? moving : resting)[mode] : 'not started';
  const alerts = alertsOf({ tasks, deliveries }).length;
  return { done, total, progress: `${done}/${total} done, ${state}${alerts > 0 ? `, ${count(alerts, 'alert')}` : ''}` };
}

/** Accepting an alert may commit or push a secret, and `a` is a habit from the gate. So the whole word has to be typed. */
export function mustSpellOut({ kind }: QuestionView, choice: string): boolean {
  return kind === 'alert' && choice === 'accept';
}

/** What a task is doing, or waiting for. */
export function doingOf({ activity, blocked_by: blocker }: TaskView): string | null {
  return activity ?? (blocker ? `waits for task ${blocker}` : null);
}
