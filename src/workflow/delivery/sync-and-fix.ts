import { KliqueError } from '../../errors.ts';
import { type Change, update } from '../change.ts';
import { isActive, nameOf } from '../queries.ts';
import type { Delivery, Run } from '../state.ts';
import { addFix } from '../task/extra-tasks.ts';
import { deliveryWithId, isUnmerged, labelOf } from './deliveries.ts';

/** Maintenance is `klique sync` and `klique fix`. A running plan fits it in between tasks. Any other runs just it. */

export function requestSync(change: Change): void {
  beginMaintenance(change.run);
  const deliveries = change.run.deliveries.filter((delivery) => delivery.base && isUnmerged(delivery));
  for (const delivery of deliveries) delivery.errand = 'sync';
  if (deliveries.length === 0) change.record(null, { kind: 'nothing_to_sync' });
}

export function requestFix(change: Change, id: string, text: string, from: 'person' | 'forge'): void {
  const delivery = deliveryWithId(change.run, id);
  requireFixable(delivery);
  beginMaintenance(change.run);
  if (from === 'person') {
    startFix(change, delivery, null, text);
    return;
  }
  delivery.feedback = { text, question: delivery.feedback?.question ?? null };
  change.ask(null, { kind: 'fix', of: delivery, feedback: text }, delivery.feedback);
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
  startFix(change, delivery, delivery.feedback?.text ?? null, note);
  delivery.feedback = null;
}

export function declineFeedback(run: Run, delivery: Delivery): void {
  delivery.feedback = null;
  if (run.errand && !hasMaintenanceLeft(run)) conclude(run, 'dropped');
}

/** Ends maintenance once none of it is due. Returns true if the plan's own work must not go on. */
export function endMaintenance({ run }: Change): boolean {
  for (const delivery of run.deliveries) delivery.errand = null;
  if (run.errand?.status !== 'under_way') return false;
  const isAlone = run.errand.back_to !== null;
  if (!hasMaintenanceLeft(run)) conclude(run, 'done');
  return isAlone;
}

export function dropMaintenance(run: Run): void {
  if (run.errand?.status === 'under_way') run.errand = { status: 'dropped', back_to: null };
  for (const delivery of run.deliveries) update(delivery, { errand: null, feedback: null });
}

function beginMaintenance(run: Run): void {
  if (run.mode === 'running') {
    run.errand = { status: 'under_way', back_to: run.errand?.back_to ?? null };
    return;
  }
  const active = run.tasks.find(isActive);
  if (active) {
    const cure = 'Resume the run with klique run and try again: it is then fitted in after that task.';
    throw new KliqueError(`${nameOf(active)} is under way, and the run is ${run.mode}.`, cure, 1);
  }
  run.errand = { status: 'under_way', back_to: run.errand?.back_to ?? run.mode };
  update(run, { mode: 'running', finishing: [] });
}

function startFix(change: Change, delivery: Delivery, feedback: string | null, note: string | null): void {
  const assignment = { kind: 'fix', feedback, note } as const;
  addFix(change, delivery, `Address feedback on ${labelOf(delivery)}`, { kind: 'fix', assignment });
  delivery.errand ??= 'update';
}

function hasMaintenanceLeft(run: Run): boolean {
  return run.deliveries.some(({ errand, feedback }) => errand || feedback);
}

function conclude(run: Run, status: 'done' | 'dropped'): void {
  if (run.errand?.back_to) update(run, { mode: run.errand.back_to, job: null, question: null });
  run.errand = { status, back_to: null };
}
