import { KliqueError } from '../../errors.ts';
import { type Change, update } from '../change.ts';
import type { Action } from '../events.ts';
import { isActive, isInMaintenance, isMaintenanceOnly, nameOf } from '../queries.ts';
import type { Delivery, Doubt, Run } from '../state.ts';
import { addFix } from '../task/extra-tasks.ts';
import { hasSomethingToWatch, openPullRequests } from '../watch/watching.ts';
import { deliveryWithId, isUnmerged, labelOf } from './deliveries.ts';

type FromForge = Pick<NonNullable<Delivery['feedback']>, 'text' | 'keys' | 'conversations'>;

/** Maintenance is `klique sync` and `klique fix`. A running plan fits it in between tasks. Any other runs just it. */

export function requestSync(change: Change, mayResumeTask = false): void {
  beginMaintenance(change.run, mayResumeTask);
  if (markForSync(change.run) === 0 && !mayResumeTask) change.record(null, { kind: 'nothing_to_sync' });
}

/** Returns how many deliveries there are to sync. */
export function markForSync(run: Run): number {
  const deliveries = run.deliveries.filter((delivery) => delivery.base && isUnmerged(delivery));
  for (const delivery of deliveries) delivery.errand = 'sync';
  fitIn(run);
  return deliveries.length;
}

export function requestFix(change: Change, request: Action & { type: 'fix_requested' }): void {
  const { delivery: id, text, from, keys = [] } = request;
  const delivery = deliveryWithId(change.run, id);
  requireFixable(delivery);
  beginMaintenance(change.run);
  if (from === 'person') {
    startFix(change, delivery, null, text);
    return;
  }
  askOfFeedback(change, delivery, { text, keys, conversations: [], doubt: null });
}

export function askOfFeedback(change: Change, delivery: Delivery, feedback: FromForge & { doubt: Doubt | null }): void {
  delivery.feedback = { ...feedback, question: delivery.feedback?.question ?? null };
  change.ask(null, { kind: 'fix', of: delivery, feedback: feedback.text, doubt: feedback.doubt }, delivery.feedback);
}

export function requireFixable(delivery: Delivery): void {
  if (delivery.merged) {
    throw new KliqueError(
      `${labelOf(delivery)} is merged, so its branch takes no more work.`,
      'Add a task to the plan.',
    );
  }
  if (!delivery.base || !isUnmerged(delivery)) {
    throw new KliqueError(`${labelOf(delivery)} has no commit to fix yet.`, 'klique run builds it.');
  }
}

export function acceptFeedback(change: Change, delivery: Delivery, note: string | null): void {
  startFix(change, delivery, delivery.feedback, note);
  update(delivery, { feedback: null, watch_rounds: 0 });
}

export function declineFeedback(change: Change, delivery: Delivery): void {
  const { run } = change;
  const { doubt = null, keys = [] } = delivery.feedback ?? {};
  delivery.feedback = null;
  if (run.watch) delivery.handled.push(...keys);
  if (!doubt && run.errand && !hasMaintenanceLeft(run)) conclude(change, 'dropped');
}

/** Ends maintenance once none of it is due. Returns true if the plan's own work must not go on. */
export function endMaintenance(change: Change): boolean {
  const { run } = change;
  for (const delivery of run.deliveries) delivery.errand = null;
  const isAlone = isMaintenanceOnly(run);
  if (!isInMaintenance(run) && !isAlone) return false;
  // A watch that has outlasted a declined fix ends well all the same.
  const isOver = isInMaintenance(run) || !hasSomethingToWatch(run);
  if (isOver && !hasMaintenanceLeft(run)) conclude(change, 'done');
  return isAlone;
}

export function dropMaintenance(run: Run): void {
  if (isInMaintenance(run) || isMaintenanceOnly(run) || run.watch) run.errand = { status: 'dropped', back_to: null };
  run.watch = null;
  for (const delivery of run.deliveries) update(delivery, { errand: null, feedback: null });
}

function fitIn(run: Run): void {
  run.errand = { status: 'under_way', back_to: run.errand?.back_to ?? null };
}

function beginMaintenance(run: Run, mayResumeTask = false): void {
  if (run.mode === 'running') {
    fitIn(run);
    return;
  }
  if (run.mode === 'queued') {
    throw new KliqueError(`${run.name} is in the queue.`, 'Wait for its turn, or use klique queue remove.', 1);
  }
  const active = !mayResumeTask && run.tasks.find(isActive);
  if (active) {
    const cure = 'Resume the run with klique run and try again: it is then fitted in after that task.';
    throw new KliqueError(`${nameOf(active)} is under way, and the run is ${run.mode}.`, cure, 1);
  }
  run.errand = { status: 'under_way', back_to: run.errand?.back_to ?? run.mode };
  update(run, { mode: 'running', finishing: [] });
}

export function startFix(change: Change, delivery: Delivery, from: FromForge | null, note: string | null): void {
  const { run } = change;
  const { text: feedback = null, keys = [], conversations = [] } = from ?? {};
  const assignment = { kind: 'fix', feedback, note, ...(from && run.watch && { keys: [...keys] }) } as const;
  const task = addFix(change, delivery, `Address feedback on ${labelOf(delivery)}`, { kind: 'fix', assignment });
  delivery.handled = [...new Set([...delivery.handled, ...keys])];
  delivery.replies.push(...conversations.map((conversation) => ({ task: task.key, conversation, said: null })));
  delivery.errand ??= 'update';
  fitIn(run);
}

/** What the watch asks holds nothing up. */
function hasMaintenanceLeft(run: Run): boolean {
  return run.deliveries.some(({ errand, feedback }) => errand || (feedback && !feedback.doubt));
}

/** A run that was going for this alone returns to its mode, unless it has a pull request to watch. */
function conclude(change: Change, status: 'done' | 'dropped'): void {
  const { run } = change;
  const mode = run.errand?.back_to ?? null;
  const staysOn = hasSomethingToWatch(run);
  run.errand = { status, back_to: staysOn ? mode : null };
  if (mode) run.job = null;
  if (mode && staysOn) change.record(null, { kind: 'watching', deliveries: openPullRequests(run) });
  if (!mode || staysOn) return;
  if (run.watch) change.record(null, { kind: 'watch_over', closed: run.deliveries.filter((one) => one.is_closed) });
  update(run, { mode, question: null, watch: null });
  for (const delivery of run.deliveries) delivery.feedback = null;
}
