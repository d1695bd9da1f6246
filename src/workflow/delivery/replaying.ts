import { type Change, update } from '../change.ts';
import type { StackConflict } from '../events.ts';
import { isOpen } from '../queries.ts';
import type { Delivery, Run, Task } from '../state.ts';
import { deliveriesAbove } from '../task/deferred-gate.ts';
import { isUnmerged } from './deliveries.ts';

/**
 * While a run watches, a restack that conflicts goes to the implementers: a rewind takes the tasks' commits off, a sync
 * moves the bare branch, each task is replayed, and a last sync lets the push follow. A stop drops none of this.
 */

export function mayReplay({ watch, settings }: Run, delivery: Delivery): boolean {
  return watch?.is_agreed === true && delivery.watch_rounds < settings.max_fix_rounds;
}

export function beginReplay(change: Change, delivery: Delivery, conflict: StackConflict): void {
  const { base, paths, keys, follows } = conflict;
  update(delivery, {
    rewind: 'all',
    replaying: [...new Set([...keys, ...(delivery.replaying ?? [])])],
    follows_base: follows === true,
    watch_rounds: delivery.watch_rounds + 1,
  });
  change.record(null, { kind: 'stack_conflict', delivery, base, paths });
}

/** The tasks that are still to be put back, in the order of their commits. One that was reset is built afresh. */
export function tasksToReplay(run: Run, { id, replaying }: Delivery): Task[] {
  return (replaying ?? []).flatMap((key) =>
    run.tasks.filter((task) => task.key === key && task.delivery === id && isOpen(task)),
  );
}

export function endReplayIfWhole({ run }: Change, delivery: Delivery): void {
  if (!delivery.replaying || delivery.rewind || tasksToReplay(run, delivery).length > 0) return;
  delivery.replaying = null;
  for (const later of deliveriesAbove(run, delivery)) if (later.base && isUnmerged(later)) later.errand = 'sync';
}

/** The pull request has been merged as it was pushed, so the tasks that came off are done as they were. */
export function abandonReplay({ run, at }: Change, delivery: Delivery): void {
  for (const task of tasksToReplay(run, delivery)) {
    if (!task.carried || task.work) continue;
    const { commit, overrides } = task.carried;
    update(task, { phase: 'done', commit, overrides, completed_at: at, carried: null });
  }
  update(delivery, { replaying: null, follows_base: false });
}
