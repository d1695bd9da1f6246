import { type Change, update } from '../change.ts';
import { isFinalReview, visitOf } from '../queries.ts';
import { takesMessage } from '../questions/choices.ts';
import type { ActiveTask, Override, Reviewer } from '../state.ts';
import { endFinalReview, implement, land, proceed, repeatStep } from './steps.ts';

/** What the person can do to a task under way, by an answer or by a move. */

/** A task that has no worktree yet is committed as soon as it has one. */
export function markDone(change: Change, task: ActiveTask): void {
  if (isFinalReview(task)) endFinalReview(change, task, null);
  else if (task.work.base && !task.carried) override(change, task, { kind: 'done_by_hand' });
  else task.done_by_hand = true;
}

/** The person has the snapshot committed as it is. */
export function override(change: Change, task: ActiveTask, what: Override): void {
  task.overrides = [what];
  update(task.work, { standing: 'overridden', rechecks: 0, owes_approval: false });
  land(change, task);
}

/** What the person says about a task reaches its implementer and its reviewers. */
export function amend(task: ActiveTask, text: string | null): void {
  // No attempt has op 0, so these words are never counted as typed to an agent.
  if (text) task.work.amendments.push({ op: 0, text });
}

export function sendBack(change: Change, task: ActiveTask, text: string): void {
  amend(task, text);
  task.work.fix_rounds = 0;
  implement(change, task, { kind: 'comment', text });
}

export function retry(change: Change, task: ActiveTask, text: string | null): void {
  const { work } = task;
  // With no text the refused message is dropped, so that an edit of the plan or the config counts.
  if (takesMessage(work.question)) work.given_message = text;
  else amend(task, text);
  if (work.step.kind === 'gate') {
    work.fix_rounds = Math.min(1, change.run.settings.max_fix_rounds);
    implement(change, task, work.feedback);
    return;
  }
  if (work.step.kind === 'agent') update(work.step, { reminders: 0, has_tampered: false });
  // The person may know that a limit has been lifted.
  change.run.limits = {};
  work.rechecks = 0;
  const trouble = work.question?.kind === 'blocked' ? work.question : null;
  // Without words to act on, the retry of a visit is a visit.
  repeatStep(change, task, visitOf(work) && !text ? { kind: 'interrupted' } : { kind: 'retry', trouble });
}

export function approve(change: Change, task: ActiveTask): void {
  task.work.standing = 'approved';
  proceed(change, task);
}

export function waive(change: Change, task: ActiveTask, reviewer: Reviewer): void {
  task.work.waived.push(reviewer);
  change.record(task, { kind: 'waived', by: reviewer });
  proceed(change, task);
}
