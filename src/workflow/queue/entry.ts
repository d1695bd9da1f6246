import { type Change, update } from '../change.ts';
import type { QueueRequest } from '../events.ts';
import { awaitsBase } from '../queries.ts';
import type { QueueWait, Run } from '../state.ts';

/** What happens to one run as it joins the queue, waits there and leaves it. */

/** Returns whether the run is new to the queue. */
export function enqueue(change: Change, { stack_on: stackOn }: QueueRequest): boolean {
  const { run } = change;
  if (run.queue?.status === 'waiting') return false;
  const place = 1 + Math.max(0, ...change.runsOfCheckout.map(({ queue }) => queue?.place ?? 0));
  run.queue = { place, status: 'waiting', stack_on: stackOn, wait: null, is_interrupted: false };
  return true;
}

/** With no wait, the run's turn has come. */
export function moveInQueue(change: Change, wait: QueueWait | null): void {
  const { run } = change;
  const { queue } = run;
  if (run.mode !== 'queued' || !queue) return;
  if (wait?.why === 'held' && queue.wait?.why !== 'held') change.record(null, { kind: 'queue_held', name: wait.name });
  queue.wait = wait;
  if (wait) return;
  queue.status = awaitsBase(run) ? 'starting' : 'started';
  run.mode = 'running';
  change.record(null, { kind: 'turn_came' });
}

export function standOn({ run: { queue } }: Change, id: string): void {
  if (queue?.stack_on) queue.stack_on.id = id;
}

export function takeBase(change: Change, { base, below }: Pick<Run, 'base' | 'below'>): void {
  const { run } = change;
  update(run, { base, below });
  for (const delivery of run.deliveries) if (delivery.base) delivery.base = { ...base };
  if (run.queue) run.queue.status = 'started';
  change.record(null, { kind: 'based', base: base.name, commit: base.commit });
}

/** Lets a run go on: where it was, or back in its place in the queue. */
export function goOn(run: Run): void {
  update(run, { mode: run.queue?.status === 'waiting' ? 'queued' : 'running', finishing: [] });
  if (run.queue) run.queue.is_interrupted = false;
}

export function endInterruption(change: Change): void {
  if (!change.run.queue?.is_interrupted) return;
  goOn(change.run);
  change.record(null, { kind: 'resumed' });
}
