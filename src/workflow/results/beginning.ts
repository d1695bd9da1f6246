import type { Change } from '../change.ts';
import { closeTask, placeCommits } from '../delivery/branch-edits.ts';
import { deliveryOf, tasksOf } from '../delivery/deliveries.ts';
import type { Result } from '../events.ts';
import { isFinalReview, isOpen, isUnsettled } from '../queries.ts';
import type { ActiveTask, CheckResult, Delivery, Run, Task } from '../state.ts';
import { override } from '../task/by-hand.ts';
import { implement, setStep, verify } from '../task/steps.ts';
import { backToPlanned } from '../task/unstarted.ts';

/** These results come between a task's getting a worktree and the start of its first agent. */

export function begun(change: Change, task: ActiveTask, result: Result & { kind: 'begun' }): void {
  const { run } = change;
  const { base, placements = [], closed = [] } = result;
  const delivery = deliveryOf(run, task);
  // Beside other tasks, the branch may have gained a commit since.
  if (!task.work.slot || delivery.tip === null) delivery.tip = base;
  if (placements.length > 0) {
    // Another task may be the next one now.
    const { done_by_hand: byHand } = task;
    backToPlanned(task);
    task.done_by_hand = byHand;
    placeCommits(change, placements);
    return;
  }
  for (const other of tasksOf(run, delivery).filter(
    (one) => isOpen(one) && closed.includes(one.key) && (one === task || !one.work),
  )) {
    change.record(other, { kind: 'closed_on_branch', branch: delivery.branch });
    closeTask(other, 'branch');
  }
  // The plan may have blocked the task just before this result came.
  if (task.phase === 'done' || isUnsettled(task)) return;
  task.work.base = base;
  task.work.is_current ||= base === delivery.tip;
  if (endsDeferral(run.tasks, task, delivery.deferred?.until)) delivery.deferred = null;
  if (task.carried) {
    setStep(change, task, { kind: 'replay', on: null });
  } else if (task.done_by_hand) {
    override(change, task, { kind: 'done_by_hand' });
  } else if (isFinalReview(task)) {
    verify(change, task);
  } else if (needsBaseCheck(run, delivery, task)) {
    setStep(change, task, { kind: 'base_check' });
  } else {
    implement(change, task, null);
  }
}

/** The task that the person named has come, or never will on this branch. */
function endsDeferral(tasks: readonly Task[], task: Task, until: string | null | undefined): boolean {
  if (!until) return false;
  return (
    until === task.key ||
    !tasks.some((other) => other.key === until && isOpen(other) && other.delivery === task.delivery)
  );
}

/** A branch's first task runs the project's checks first, and one that klique added runs those that it inherits. */
function needsBaseCheck(run: Run, delivery: Delivery, task: ActiveTask): boolean {
  if (task.extra) return task.checks.length > 0;
  const followsCommit = run.tasks.some((other) => other.delivery === delivery.id && other.completed_at !== null);
  return delivery.red_at_base === null && run.settings.verify.length > 0 && !followsCommit && !task.work.on;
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
