import { update } from '../change.ts';
import { task as taskSchema } from '../state/task.ts';
import { blank } from '../state/unions.ts';
import type { Task } from '../state.ts';

export function newTask(facts: Partial<Task> & Pick<Task, 'key' | 'id' | 'address' | 'title' | 'delivery'>): Task {
  return { ...blank(taskSchema), phase: 'planned', fingerprint: '', ...facts };
}

/** A task that is neither under way nor done keeps nothing of an earlier try. */
function backToPlanned(task: Task): void {
  update(task, {
    phase: 'planned',
    work: null,
    done_by_hand: false,
    verify_attempts: 0,
    last_verify_result: null,
    started_at: null,
    summary: null,
    unverified: [],
    overrides: [],
  });
  if (!task.carried) update(task, { notes: [], alerts: [], alert_memory: null });
}

/** Also drops what refers to the old commit of a task that will be built afresh, or not at all. */
export function resetTask(task: Task): void {
  update(task, { approval: null, comment: null, carried: null, is_folded: false });
  backToPlanned(task);
}

/** Takes back a start that has come to nothing. The person's word that the task is done still holds. */
export function unbegin(task: Task): void {
  const { done_by_hand: byHand } = task;
  backToPlanned(task);
  task.done_by_hand = byHand;
}
