import { type Change, update } from '../change.ts';
import { deliveryOf } from '../delivery/deliveries.ts';
import type { ResultOf } from '../events.ts';
import { isFinalReview } from '../queries.ts';
import type { ActiveTask, CheckResult, Obstacle, TaskSnapshot } from '../state.ts';
import { hasAlertsToSend, takeSigns } from '../task/alerts.ts';
import { blockingChecks, checksOf } from '../task/checks.ts';
import { awaitLacking } from '../task/missing-work.ts';
import { askOfAlerts, implement, land, proceed, reject, reopenReviews, verify } from '../task/steps.ts';

const MAX_RECHECKS = 3;

export function checked(
  change: Change,
  task: ActiveTask,
  { snapshot, obstacles, checks: ran, signs, unformatted = [] }: ResultOf<'checked'>,
): void {
  const { work } = task;
  // The plan or the config may have changed while they ran. Only those that are still in force count.
  const checks = checksOf(change.run, task).flatMap((check) => {
    const result = ran.find(({ command }) => command === check.command);
    return result ? [{ ...result, ...check }] : [];
  });
  const isSame = isSameChange(work.snapshot, snapshot);
  // A check that passes at once this time has still failed on these files.
  const flakes = task.alerts.filter(
    ({ kind, id }) => isSame && kind === 'flaky' && !signs.some((one) => one.id === id),
  );
  // A final review commits nothing, so what lies in its worktree is no cause for an alert.
  if (!isFinalReview(task)) takeSigns(change.run, task, [...signs, ...flakes]);
  if (change.run.review) change.run.review.unformatted = unformatted;
  if (!isSame) {
    if (work.standing !== 'open' || work.passed.length > 0) change.record(task, { kind: 'reviews_outdated' });
    reopenReviews(task);
  }
  const hasPassed = obstacles.length === 0 && checks.length > 0 && checks.every(({ passed }) => passed);
  const { tree, digest } = snapshot;
  update(work, { snapshot, checks, passed_on: hasPassed ? { tree, ...(digest && { digest }) } : null });
  if (isFinalReview(task)) {
    proceed(change, task);
    return;
  }
  const isEmpty = snapshot.file_count === 0 && task.writes_files && obstacles.length === 0;
  const problems: Obstacle[] = isEmpty ? [{ kind: 'no_change' }] : obstacles;
  if (problems.length > 0) {
    task.last_verify_result = 'failed';
    change.record(task, { kind: 'obstructed', problems });
    reject(change, task, { kind: 'obstacles', problems });
    return;
  }

  const delivery = deliveryOf(change.run, task);
  const failed = checks.filter(({ passed }) => !passed);
  const isProject = ({ scope }: CheckResult) => scope === 'project';
  if (checks.some(isProject) && !failed.some(isProject)) update(delivery, { deferred: null, red_at_base: [] });
  const fact = { kind: 'checked', tree: snapshot.tree, checks, is_deferred: delivery.deferred !== null } as const;
  change.record(task, fact);
  const blocking = blockingChecks(fact);
  if (blocking.length > 0) {
    task.last_verify_result = 'failed';
    if (!awaitLacking(change, task)) reject(change, task, { kind: 'checks', failed: blocking });
    return;
  }
  task.last_verify_result = failed.length > 0 ? 'deferred' : checks.length > 0 ? 'passed' : 'no checks';
  if (task.alerts.length > 0 && (change.run.review || !hasAlertsToSend(task)))
    change.record(task, { kind: 'alerted', alerts: task.alerts, goes_back: false });
  proceed(change, task);
}

/** The person's word passes over checks and reviews, but not over an alert that they have not seen. */
export function alerted(change: Change, task: ActiveTask, { signs }: ResultOf<'alerted'>): void {
  takeSigns(change.run, task, signs);
  if (task.alerts.length > 0) change.record(task, { kind: 'alerted', alerts: task.alerts, goes_back: false });
  if (!askOfAlerts(change, task)) land(change, task);
}

function isSameChange(known: TaskSnapshot | null, { tree, digest }: TaskSnapshot): boolean {
  return known?.tree === tree || known?.after_hook === tree || (digest !== undefined && known?.digest === digest);
}

export function treeChanged(change: Change, task: ActiveTask, { by, tree }: ResultOf<'tree_changed'>): void {
  const { work } = task;
  if (by === 'hook' && tree && work.snapshot) work.snapshot.after_hook = tree;
  if (++work.rechecks > MAX_RECHECKS) {
    change.ask(task, { kind: 'error', cause: { kind: 'keeps_changing', by } });
    return;
  }
  change.record(task, { kind: 'tree_changed', by, is_reviewed: work.standing !== 'open' });
  verify(change, task);
}

export function baseChecked(change: Change, task: ActiveTask, checks: CheckResult[]): void {
  if (task.extra) {
    // A later task may have made an earlier one's check obsolete, so only those that pass now have to go on passing.
    const obsolete = checks.filter(({ passed }) => !passed);
    task.checks = task.checks.filter((command) => !obsolete.some((check) => check.command === command));
    if (obsolete.length > 0) change.record(task, { kind: 'checks_dropped', checks: obsolete });
    implement(change, task, null);
    return;
  }
  const failed = checks.filter(({ passed, command }) => !passed && change.run.settings.verify.includes(command));
  deliveryOf(change.run, task).red_at_base = failed.map(({ command }) => command);
  if (failed.length > 0) {
    change.ask(task, { kind: 'base_red', failed });
    return;
  }
  const passed = checks.filter((check) => check.passed);
  if (passed.length > 0) change.record(task, { kind: 'base_passed', checks: passed });
  implement(change, task, null);
}
