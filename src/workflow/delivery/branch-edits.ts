import { type Change, update } from '../change.ts';
import type { FoundCommit, Placement } from '../events.ts';
import { findTask } from '../queries.ts';
import type { ActiveTask, Alert, Task } from '../state.ts';
import { carry } from '../task/deferred-gate.ts';
import { markBasesOutdated } from '../task/replays.ts';
import { land, repeatStep, verify } from '../task/steps.ts';
import { resetTask } from '../task/unstarted.ts';
import { deliveryOf } from './deliveries.ts';

/** The branch says what is done. When the person has rebased or reset it, the run follows. */

export function placeCommits(change: Change, placements: readonly Placement[], isExpected = false): void {
  for (const { key, commit, overrides, alerts } of placements) {
    const task = change.run.tasks.find((candidate) => candidate.key === key);
    if (!task) continue;
    const { branch, rewind } = deliveryOf(change.run, task);
    if (commit) {
      update(task, { phase: 'done', commit, overrides, skipped: false, work: null });
      restoreAlerts(task, alerts);
      if (!isExpected) change.record(task, { kind: 'commit_moved', branch, commit });
      continue;
    }
    // A rewind took it off, and was stopped before it could tell.
    if (rewind && task.commit) {
      carry(change, task);
      continue;
    }
    const lost = task.commit ?? '';
    resetTask(task);
    update(task, { commit: null, completed_at: null, phase: task.marked_done ? 'done' : 'planned' });
    change.record(task, { kind: 'commit_lost', branch, commit: lost });
  }
}

export function rebase(change: Change, task: ActiveTask, base: string): void {
  const { work } = task;
  const delivery = deliveryOf(change.run, task);
  delivery.tip = base;
  if (work.slot) {
    change.record(task, { kind: 'branch_moved', branch: delivery.branch, tip: base });
    markBasesOutdated(change, delivery.id, null);
    work.is_current = false;
    land(change, task);
    return;
  }
  work.base = base;
  change.record(task, { kind: 'rebased', branch: delivery.branch, base });
  const { step } = work;
  const restsOnChecks =
    step.kind === 'agent' ? step.role !== 'implementer' : step.kind === 'commit' && work.standing !== 'overridden';
  if (restsOnChecks) verify(change, task);
  else repeatStep(change, task, (step.kind === 'agent' && step.restart) || { kind: 'interrupted' });
}

export function adoptCommits(change: Change, found: readonly FoundCommit[]): void {
  for (const { address, commit, overrides, alerts } of found) {
    const task = findTask(change.run, address);
    update(task, { phase: 'done', commit, overrides, skipped: false });
    restoreAlerts(task, alerts);
  }
  if (found.length > 0) change.record(null, { kind: 'commits_found', commits: found.length });
}

/** If the commit is ever replayed, what was said of its alerts still holds. */
function restoreAlerts(task: Task, alerts: Alert[] = []): void {
  task.alerts = alerts;
  if (alerts.length === 0) return;
  task.alert_memory ??= {
    sent_back: alerts
      .filter(({ level }) => level !== 'show')
      .map(({ kind, path, id, reason }) => ({ kind, path, id, reason })),
    answer: null,
    rounds: 0,
    accepted: alerts.filter((alert) => alert.is_accepted).map(({ id }) => id),
  };
}

/** Marks a task that was done outside klique, so that it is not run. */
export function closeTask(task: Task, by: NonNullable<Task['closed_by']>): void {
  resetTask(task);
  update(task, { closed_by: by, marked_done: true, phase: 'done', skipped: false });
}
