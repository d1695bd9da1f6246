import { shortId } from '../../text/words.ts';
import type { Change } from '../change.ts';
import { deliveryOf } from '../delivery/deliveries.ts';
import type { Result } from '../events.ts';
import { isFinalReview } from '../queries.ts';
import { errorQuestion } from '../questions/questions.ts';
import type { ActiveTask, Task } from '../state.ts';
import { deferGate, forgetCommit, reopen } from '../task/deferred-gate.ts';
import { concludeFinalReview } from '../task/extra-tasks.ts';
import { overridesOf } from '../task/overrides.ts';
import { learnMessageForm } from '../task/refused-message.ts';
import { outdate } from '../task/replays.ts';
import { reject } from '../task/steps.ts';
import { backToPlanned } from '../task/unstarted.ts';

/** A task ends in a commit, or is taken out. */

export function hookRefused(change: Change, task: ActiveTask, { tail, log }: Result & { kind: 'hook_refused' }): void {
  change.record('setback', task, `Task ${task.address}: a commit hook refused the commit`, `${tail}\nLog: ${log}`);
  if (task.work.standing === 'overridden') {
    change.ask(task, errorQuestion(task, `A commit hook refused the commit, and klique never skips hooks:\n${tail}`));
  } else {
    reject(change, task, { kind: 'hook', tail, log });
  }
}

export function committed(change: Change, active: ActiveTask, commit: string): void {
  const task: Task = active;
  const overrides = overridesOf(active);
  const delivery = deliveryOf(change.run, task);
  const { checks, standing, seat, slot, owes_approval: isOwed } = active.work;
  outdate(change, delivery.id, active);
  learnMessageForm(change.run, active);
  const unapproved = { ...active, work: active.work };
  const session = seat === 'own' && !slot ? active.work.session : null;
  // An override commits whatever is there, which may not be what was checked.
  const passed = standing === 'overridden' ? [] : checks.filter((check) => check.passed);
  Object.assign(delivery, {
    tip: commit,
    verified: { commit, commands: passed.map(({ command }) => command) },
    session,
  });
  Object.assign(task, {
    phase: 'done',
    commit,
    completed_at: change.at,
    built_from: task.fingerprint,
    overrides,
    work: null,
  } satisfies Partial<Task>);
  const remark = overrides.length > 0 ? ` (overridden: ${overrides.join('; ')})` : '';
  change.record('commit', task, `Task ${task.address}: committed as ${shortId(commit)}${remark}`);
  if (isOwed) task.approval = deferGate(change, unapproved);
  if (task.comment !== null) reopen(change, task);
  const later = change.run.deliveries.find(
    ({ stacked_on: below, merged, rewind }) => !merged && !rewind && below.includes(delivery.id),
  );
  if (later)
    change.record(
      'warning',
      task,
      `${later.branch} is stacked on this branch and lacks that commit. klique sync restacks it.`,
    );
}

export function discarded(change: Change, task: ActiveTask): void {
  const { step } = task.work;
  if (step.kind !== 'discard') return;
  if (isFinalReview(task) && step.why === 'skipped') concludeFinalReview(change, task, null);
  backToPlanned(task);
  forgetCommit(task);
  task.skipped = step.why === 'skipped' && !task.marked_done;
  if (task.marked_done) task.phase = 'done';
  if (step.why === 'reviewed') return;
  const text = {
    skipped: 'skipped',
    reset: 'back to planned',
    removed: 'taken out, as the plan no longer asks for it',
  };
  change.record('stage', task, `Task ${task.address}: ${text[step.why]}`);
}
