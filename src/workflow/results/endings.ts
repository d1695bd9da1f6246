import { templateLike } from '../../text/commit-template.ts';
import { type Change, update } from '../change.ts';
import { deliveryOf } from '../delivery/deliveries.ts';
import type { Result } from '../events.ts';
import { isFinalReview } from '../queries.ts';
import type { ActiveTask, Task } from '../state.ts';
import { deferGate, forgetCommit, reopen } from '../task/deferred-gate.ts';
import { concludeFinalReview } from '../task/extra-tasks.ts';
import { overridesOf } from '../task/overrides.ts';
import { outdate } from '../task/replays.ts';
import { reject } from '../task/steps.ts';
import { backToPlanned } from '../task/unstarted.ts';

/** A task ends in a commit, or is taken out. */

export function hookRefused(change: Change, task: ActiveTask, { tail, log }: Result & { kind: 'hook_refused' }): void {
  change.record(task, { kind: 'hook_refused', tail, log });
  if (task.work.standing === 'overridden') change.ask(task, { kind: 'error', cause: { kind: 'hook_refused', tail } });
  else reject(change, task, { kind: 'hook', tail, log });
}

export function committed(change: Change, active: ActiveTask, commit: string): void {
  const task: Task = active;
  const overrides = overridesOf(active);
  const delivery = deliveryOf(change.run, task);
  const { checks, slot, owes_approval: isOwed } = active.work;
  outdate(change, delivery.id, active);
  // The person's own message is now known to pass the hooks.
  const template = active.work.given_message && templateLike(active.work.given_message);
  if (template) change.run.given_template = template;
  const unapproved = { ...active, work: active.work };
  const conversation = active.work.seat === 'own' && !slot ? active.work.session : null;
  // An override commits whatever is there, which may not be what was checked.
  const passed = active.work.standing === 'overridden' ? [] : checks.filter((check) => check.passed);
  const verified = { commit, commands: passed.map(({ command }) => command) };
  update(delivery, { tip: commit, verified, session: conversation });
  update(task, { phase: 'done', commit, completed_at: change.at, built_from: task.fingerprint, overrides, work: null });
  change.record(task, { kind: 'committed', commit, overrides });
  if (isOwed) task.approval = deferGate(change, unapproved);
  if (task.comment !== null) reopen(change, task);
  const later = change.run.deliveries.find(
    ({ stacked_on: below, merged, rewind }) => !merged && !rewind && below.includes(delivery.id),
  );
  if (later) change.record(task, { kind: 'stack_outdated', branch: later.branch });
}

export function discarded(change: Change, task: ActiveTask): void {
  const { step } = task.work;
  if (step.kind !== 'discard') return;
  if (isFinalReview(task) && step.why === 'skipped') concludeFinalReview(change, task, null);
  backToPlanned(task);
  forgetCommit(task);
  task.skipped = step.why === 'skipped' && !task.marked_done;
  if (task.marked_done) task.phase = 'done';
  if (step.why !== 'reviewed') change.record(task, { kind: 'discarded', why: step.why });
}
