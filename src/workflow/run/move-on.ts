import { type Change, update } from '../change.ts';
import { changedQuestion } from '../consent/changed.ts';
import { approveCommands, commandsOfRun, unapproved } from '../consent/commands.ts';
import { closeTask } from '../delivery/branch-edits.ts';
import { isClosedElsewhere, tasksOf } from '../delivery/deliveries.ts';
import { deliver, markDelivered, refreshQuestion } from '../delivery/delivering.ts';
import { dueInMaintenance, hasWorkInPlan } from '../delivery/due.ts';
import { wantedFor, wantedJob } from '../next.ts';
import { admit } from '../parallel/places.ts';
import {
  awaitsBase,
  isActive,
  isFinalReview,
  isLive,
  isMaintenanceOnly,
  isOpen,
  isPastStart,
  isUnsettled,
  mayStartWork,
  tasksInScope,
} from '../queries.ts';
import { startQuestion, watchQuestion } from '../questions/start.ts';
import { unsettledQuestion } from '../questions/task.ts';
import type { ActiveTask, Asking, Delivery, Run } from '../state.ts';
import { hasNewChecks } from '../task/checks.ts';
import { endWaitIfOver } from '../task/missing-work.ts';
import { followQueue, proceed, setStep } from '../task/steps.ts';
import { hasSomethingToWatch } from '../watch/watching.ts';
import { budgetQuestion } from './budget.ts';

/** After every event: follow the plan, ask about new commands, and start whatever comes next. */
export function moveOn(change: Change): void {
  const { run } = change;
  followPlan(change);
  // A stacked run keeps its place, so that those above it still wait for the one below.
  const isInStack = awaitsBase(run) && run.queue?.stack_on;
  if (run.mode === 'queued' && !isInStack && !hasWorkLeft(run)) update(run, { mode: 'running', queue: null });
  awaitConsent(change);
  // This comes before anything starts, since a task that waits for the person leaves its turn to another.
  if (isLive(run)) for (const task of run.tasks.filter(isActive)) followBlockers(change, task);
  // Tasks that have begun come before any that has not.
  admit(change);
  if (mayStartWork(run)) {
    deliver(change);
    // What has just been started may need a command that nothing before it did.
    awaitConsent(change);
  }
  if (run.mode === 'paused') refreshQuestion(change);
  if (run.mode === 'finished' || (run.mode === 'running' && run.confirmed && !awaitsBase(run))) run.is_new = false;
}

/** What a job was made for may change while it waits, so one that cannot run now is worked out afresh when it can. */
function awaitConsent(change: Change): void {
  const { run } = change;
  if (!isLive(run)) return;
  confirmCommands(change);
  if (!run.job || run.job.question || wantedJob(run)) return;
  run.job = null;
  confirmCommands(change);
}

/** Keeps the start question true to what would run, and asks again when that is no longer what was agreed to. */
function confirmCommands(change: Change): void {
  const { run } = change;
  const changed = changedQuestion(run);
  if (!changed && run.question?.kind === 'changed') change.withdraw(null, 'change_undone');
  const asking = changed ?? commandsQuestion(run);
  if (!asking) {
    run.question = null;
  } else if (!changed && (run.flags.yes || (run.watch?.yes && isAboutWatch(asking)))) {
    change.record(null, { kind: 'agreed', asking });
    approveCommands(run);
  } else {
    change.ask(null, asking);
  }
}

function isAboutWatch(asking: Asking): boolean {
  return asking.kind === 'start' && asking.cause.kind === 'watch';
}

/** Returns null when the run would execute nothing that the person has yet to agree to. */
function commandsQuestion(run: Run): Asking | null {
  // What is about to be put back, such as an address, is nothing to ask about or agree to.
  if (run.git_changes.length > 0) return null;
  const hasWork = hasWorkLeft(run);
  if (hasWork && !isPastStart(run)) return startQuestion(run);
  if (run.watch && !run.watch.is_agreed && (hasWork || hasSomethingToWatch(run))) return watchQuestion(run);
  if (!hasWork) return null;
  const commands = unapproved(run, commandsOfRun(run));
  return commands.length > 0 ? { kind: 'start', cause: { kind: 'new_commands', commands } } : null;
}

export function hasWorkLeft(run: Run): boolean {
  if ((run.job && run.job.kind !== 'record') || dueInMaintenance(run) || run.tasks.some(isActive)) return true;
  return !isMaintenanceOnly(run) && (tasksInScope(run).some(isOpen) || hasWorkInPlan(run));
}

/** A task that the plan blocks, or a spent budget, is asked about only for as long as that is so. */
function followBlockers(change: Change, task: ActiveTask): void {
  const { work } = task;
  if (work.question?.kind === 'budget' && !budgetQuestion(change.run)) change.withdraw(task, 'budget_raised');
  if (work.step.kind !== 'begin') return;
  if (isUnsettled(task)) change.ask(task, unsettledQuestion(task));
  else if (work.question?.kind === 'blocked') setStep(change, task, { kind: 'begin' });
}

/** Delays a commit that lacks a new check, and takes out what the plan no longer asks for. */
export function followPlan(change: Change): void {
  const { run } = change;
  const over = run.tasks.findIndex((task) => isFinalReview(task) && !task.work);
  if (over >= 0) run.tasks.splice(over, 1);
  for (const task of run.tasks) {
    if (task.moves_to && !task.work && !task.commit && !task.carried)
      update(task, { delivery: task.moves_to, moves_to: null });
  }
  for (const delivery of run.deliveries) {
    closeLeftovers(change, delivery);
    // This is not left to the push: a task that was added during it may leave again, with nothing new to push.
    if (delivery.pr && delivery.pushed === delivery.tip && !tasksOf(run, delivery).some(isOpen))
      markDelivered(delivery);
  }
  for (const task of run.tasks.filter(isActive)) {
    const { work } = task;
    if (work.step.kind === 'commit' && work.standing !== 'overridden' && hasNewChecks(run, task)) proceed(change, task);
    if (work.step.kind === 'queue' && !task.stale) followQueue(change, task);
    if (work.step.kind === 'wait' && !task.stale) endWaitIfOver(change, task, work.step.awaited);
    // A done mark on a task that is under way is no reason to throw its work out.
    if (!task.stale || work.step.kind === 'discard') continue;
    // A commit that is being made is allowed to land.
    if (wantedFor(run, task)?.kind !== 'commit') setStep(change, task, { kind: 'discard', why: 'removed' });
  }
}

/** Nothing more is built on a branch that is merged, nor for a section that someone else has completed. */
function closeLeftovers(change: Change, delivery: Delivery): void {
  const isClosed = isClosedElsewhere(delivery);
  for (const task of tasksOf(change.run, delivery).filter(({ work }) => !work)) {
    // The plan's own tasks are closed as the plan is read.
    if (task.extra?.kind === 'findings') {
      if (isClosed && isOpen(task)) closeTask(task, 'section');
      else if (!isClosed && task.closed_by === 'section')
        update(task, { closed_by: null, marked_done: false, phase: 'planned' });
    }
    if (!delivery.merged || !isOpen(task)) continue;
    task.skipped = true;
    change.record(task, { kind: 'skipped_as_merged', delivery, is_extra: task.extra !== null });
  }
}
