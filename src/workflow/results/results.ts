import { templateLike } from '../../text/commit-template.ts';
import { type Change, update } from '../change.ts';
import { closeTask, placeCommits, rebase } from '../delivery/branch-edits.ts';
import { deliveryOf, tasksOf } from '../delivery/deliveries.ts';
import type { Result, ResultOf, TaskResult } from '../events.ts';
import { isActive, isFinalReview, isOpen, isUnsettled } from '../queries.ts';
import { gateQuestion } from '../questions/task.ts';
import { match } from '../state/unions.ts';
import type { ActiveTask, Delivery, Run, Task } from '../state.ts';
import { askForRewind, reopen } from '../task/deferred-gate.ts';
import { concludeFinalReview } from '../task/extra-tasks.ts';
import { keepFoldPaths } from '../task/folding.ts';
import { override } from '../task/moves.ts';
import { overridesOf } from '../task/overrides.ts';
import { clashed, markBasesOutdated, replayed } from '../task/replays.ts';
import { finishReview } from '../task/review.ts';
import { implement, reject, replayOnBranch, setStep, verify } from '../task/steps.ts';
import { resetTask, unbegin } from '../task/unstarted.ts';
import { takeObservation } from './agent.ts';
import { alerted, baseChecked, checked, treeChanged } from './checks.ts';
import { takeJobResult } from './jobs.ts';

/** After these, a commit or a replay has left no commit of the task on its delivery's branch. */
const OFF_THE_BRANCH: Result['kind'][] = ['rebased', 'replayed', 'tree_changed', 'hook_refused', 'alerted'];

/** Takes what an op found. The result of an op that is no longer current changes nothing. */
export function takeResult(change: Change, op: number, result: Result): void {
  const { job } = change.run;
  if (job?.op === op) {
    takeJobResult(change, job, result);
    return;
  }
  const task = change.run.tasks.filter(isActive).find(({ work }) => work.step.op === op || work.halt === op);
  if (!task) return;
  if (task.work.halt === op) {
    task.work.halt = null;
    if (result.kind === 'failed') change.record(task, { ...result, kind: 'halt_failed' });
    return;
  }
  if (OFF_THE_BRANCH.includes(result.kind) && ['commit', 'replay'].includes(task.work.step.kind))
    task.work.may_have_landed = false;
  match(result as TaskResult, {
    begun: (begin) => begun(change, task, begin),
    rebased: ({ placements, base }) => {
      placeCommits(change, placements);
      rebase(change, task, base);
    },
    replayed: (replay) => replayed(change, task, replay),
    clashed: (clash) => clashed(change, task, clash),
    base_checked: ({ checks }) => baseChecked(change, task, checks),
    agent: (observation) => {
      keepFoldPaths(task, observation);
      takeObservation(change, task, observation);
    },
    checked: (check) => checked(change, task, check),
    alerted: (found) => alerted(change, task, found),
    tree_changed: (changed) => treeChanged(change, task, changed),
    hook_refused: (refusal) => hookRefused(change, task, refusal),
    message_refused: (refusal) =>
      change.ask(task, { kind: 'error', cause: { ...refusal, is_planned: refusal.isPlanned } }),
    committed: (made) => committed(change, task, made),
    discarded: () => discarded(change, task),
    failed: (failure) => change.ask(task, { kind: 'error', cause: { ...failure, kind: 'step' } }),
    halted: () => {},
  });
}

/** The task has its worktree, and no agent has started yet. */
function begun(change: Change, task: ActiveTask, result: ResultOf<'begun'>): void {
  const { run } = change;
  const { base, placements = [], closed = [] } = result;
  const delivery = deliveryOf(run, task);
  // Beside other tasks, the branch may have gained a commit since.
  if (!task.work.slot || delivery.tip === null) delivery.tip = base;
  if (result.taken) update(delivery, result.taken);
  if (placements.length > 0) {
    // Another task may be the next one now.
    unbegin(task);
    placeCommits(change, placements);
    return;
  }
  for (const other of tasksOf(run, delivery).filter(isOpen)) {
    if (!closed.includes(other.key) || (other.work && other !== task)) continue;
    change.record(other, { kind: 'closed_on_branch', branch: delivery.branch });
    closeTask(other, 'branch');
  }
  // The plan may have blocked the task just before this result came.
  if (task.phase === 'done' || isUnsettled(task)) return;
  task.work.base = base;
  task.work.is_current ||= base === delivery.tip;
  // A deferral ends when the task that the person named has come, or never will on this branch.
  const until = delivery.deferred?.until;
  const isToCome = tasksOf(run, delivery).some((other) => other.key === until && isOpen(other));
  if (until && (until === task.key || !isToCome)) delivery.deferred = null;
  if (task.carried) {
    replayOnBranch(change, task);
  } else if (task.done_by_hand) {
    override(change, task, { kind: 'done_by_hand' });
  } else if (isFinalReview(task) || run.review) {
    verify(change, task);
  } else if (needsBaseCheck(run, delivery, task)) {
    setStep(change, task, { kind: 'base_check' });
  } else {
    implement(change, task, null);
  }
}

/** A branch's first task runs the project's checks first, and one that klique added runs those that it inherits. */
function needsBaseCheck(run: Run, delivery: Delivery, task: ActiveTask): boolean {
  if (task.extra) return task.checks.length > 0;
  const followsCommit = run.tasks.some((other) => other.delivery === delivery.id && other.completed_at !== null);
  return delivery.red_at_base === null && run.settings.verify.length > 0 && !followsCommit && task.work.on.length === 0;
}

function hookRefused(change: Change, task: ActiveTask, { tail, log }: ResultOf<'hook_refused'>): void {
  change.record(task, { kind: 'hook_refused', tail, log });
  if (task.work.standing === 'overridden') change.ask(task, { kind: 'error', cause: { kind: 'hook_refused', tail } });
  else reject(change, task, { kind: 'hook', tail, log });
}

function committed(change: Change, active: ActiveTask, { commit, fold }: ResultOf<'committed'>): void {
  const task: Task = active;
  const { work } = active;
  // A deferred gate's question shows the work, which the task is about to drop.
  const gate = work.owes_approval && gateQuestion(active, true);
  const overrides = overridesOf(active);
  const delivery = deliveryOf(change.run, task);
  markBasesOutdated(change, delivery.id, active);
  // The person's own message is now known to pass the hooks.
  const template = work.given_message && templateLike(work.given_message);
  if (template) change.run.given_template = template;
  const conversation = work.seat === 'own' && !work.slot ? work.session : null;
  // An override commits whatever is there, which may not be what was checked.
  const passed = work.standing === 'overridden' ? [] : work.checks.filter((check) => check.passed);
  const verified = { commit, commands: passed.map(({ command }) => command) };
  update(delivery, { tip: commit, verified, session: conversation });
  update(task, { phase: 'done', commit, completed_at: change.at, built_from: task.fingerprint, overrides, work: null });
  change.record(task, { kind: 'committed', commit, overrides });
  if (gate) task.approval = change.newQuestion(task, gate);
  if (task.comment !== null) reopen(change, task);
  if (fold && !delivery.fold) {
    delivery.fold = fold;
    askForRewind(change.run, delivery);
  }
  const later = change.run.deliveries.find(
    ({ stacked_on: below, merged, rewind }) => !merged && !rewind && below.includes(delivery.id),
  );
  if (later) change.record(task, { kind: 'stack_outdated', branch: later.branch });
}

function discarded(change: Change, task: ActiveTask): void {
  const { step } = task.work;
  if (step.kind !== 'discard') return;
  if (change.run.review) {
    finishReview(change, change.run.review, task);
    return;
  }
  if (isFinalReview(task) && step.why === 'skipped') concludeFinalReview(change, task, null);
  resetTask(task);
  task.skipped = step.why === 'skipped' && !task.marked_done;
  if (task.marked_done) task.phase = 'done';
  if (step.why !== 'reviewed') change.record(task, { kind: 'discarded', why: step.why });
}
