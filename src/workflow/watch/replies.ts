import { type Change, update } from '../change.ts';
import { deliveryOf, deliveryWithId, labelOf } from '../delivery/deliveries.ts';
import type { Action } from '../events.ts';
import type { ActiveTask, Delivery, Run, Task } from '../state.ts';
import { hasTaskAhead } from './watching.ts';

/** What comes of a fix that the watch added, and who is told. */

export interface DueReply {
  task: string;
  conversation: string;
  /** Null when the task changed nothing. */
  commit: string | null;
  summary: string | null;
}

export function failureKey(commit: string, check: string): string {
  return `ci ${commit} ${check}`;
}

/** Stands for a failure at which an implementer has looked, and changed nothing. */
export function triedKey(key: string): string {
  return `tried ${key}`;
}

/** The keys of the points that a task is to mend, or null for one that no watch answers for. */
export function keysOfFix({ extra }: Task): string[] | null {
  return (extra?.assignment?.kind === 'fix' && extra.assignment.keys) || null;
}

/** A comment may call for no change, and a failure may be a flake. Neither is worth an empty commit. */
export function concludeIfUnchanged(change: Change, task: ActiveTask): boolean {
  const keys = keysOfFix(task);
  const { snapshot, standing, replayed } = task.work;
  if (!keys || snapshot?.file_count !== 0) return false;
  if (standing === 'overridden' || replayed) return false;
  const delivery = deliveryOf(change.run, task);
  for (const reply of delivery.replies) if (reply.task === task.key) reply.said = task.summary ?? '';
  // CI is still red, so the next look at it becomes a question.
  const failures = keys.filter((key) => key.startsWith('ci '));
  delivery.handled = delivery.handled.map((key) => (failures.includes(key) ? triedKey(key) : key));
  change.record(task, { kind: 'unchanged', said: task.summary });
  update(task, { marked_done: true });
  return true;
}

export function endedUnchanged(task: Task): boolean {
  return keysOfFix(task) !== null && task.phase === 'done' && !task.commit && !task.closed_by;
}

/** A reply names a commit only once the forge has that. A task that the person skipped gets none. */
export function dueReplies(run: Run, delivery: Delivery): DueReply[] {
  const isOut = delivery.pushed === delivery.tip && !delivery.replaying && !hasTaskAhead(run, delivery);
  return delivery.replies.flatMap(({ task: key, conversation, said }): DueReply[] => {
    const task = run.tasks.find((candidate) => candidate.key === key);
    if (said !== null) return [{ task: key, conversation, commit: null, summary: said || null }];
    return task?.commit && isOut ? [{ task: key, conversation, commit: task.commit, summary: task.summary }] : [];
  });
}

export function noteReply(change: Change, replied: Action & { type: 'replied' }): void {
  const { delivery: id, task, conversation, refusal } = replied;
  const delivery = deliveryWithId(change.run, id);
  const left = delivery.replies.filter((reply) => reply.task !== task || reply.conversation !== conversation);
  if (left.length === delivery.replies.length) return;
  delivery.replies = left;
  const fix = change.run.tasks.find(({ key }) => key === task) ?? null;
  if (refusal) {
    const text = `A comment on ${labelOf(delivery)} gets no reply. ${refusal}`;
    change.record(fix, { kind: 'noted', text, is_warning: true });
  } else if (!left.some((reply) => reply.task === task)) {
    change.record(fix, { kind: 'replied', delivery });
  }
}
