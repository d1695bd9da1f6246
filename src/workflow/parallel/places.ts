import type { Change } from '../change.ts';
import { isActive, isFinalReview, visitOf } from '../queries.ts';
import type { ActiveTask, Run } from '../state.ts';
import { checksOf } from '../task/checks.ts';
import { paceOf } from './pace.ts';

/** With `--fast`, only so many implementers work at once, and only so many tasks are checked. A review needs no place. */

export type Place = 'implementer' | 'checks';

/** The place that the task's step takes. A step that leads straight to an implementer keeps that one's place for it. */
export function placeOf(run: Run, task: ActiveTask): Place | null {
  const { step } = task.work;
  if (step.kind === 'check') return checksOf(run, task).length > 0 ? 'checks' : null;
  if (step.kind === 'agent') return step.role === 'implementer' && !visitOf(task.work) ? 'implementer' : null;
  if (step.kind === 'replay') return step.awaited?.why === 'report' ? 'implementer' : null;
  return (step.kind === 'begin' || step.kind === 'base_check') && !isFinalReview(task) ? 'implementer' : null;
}

/** A task that waits for the person leaves its place to another. */
export function hasPlace(run: Run, place: Place): boolean {
  const holders = run.tasks
    .filter(isActive)
    .filter((task) => !task.work.place && !task.work.question && placeOf(run, task) === place);
  return holders.length < limitOf(run, place);
}

/** Gives the free places to the tasks that have asked for one, in plan order. */
export function admit(change: Change): void {
  const { run } = change;
  for (const task of run.tasks.filter(isActive).filter(({ work }) => work.place && !work.question)) {
    const place = placeOf(run, task);
    if (!place || !paceOf(run).isFast || hasPlace(run, place)) {
      if (place && task.work.place === 'awaited') change.record(task, { kind: 'admitted', place });
      task.work.place = null;
    } else if (task.work.place === 'asked') {
      change.record(task, { kind: 'crowded', place, limit: limitOf(run, place) });
      task.work.place = 'awaited';
    }
  }
}

export function limitOf(run: Run, place: Place): number {
  return place === 'checks' ? run.settings.parallel_checks : paceOf(run).parallel;
}
