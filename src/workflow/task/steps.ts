import { type Change, update } from '../change.ts';
import { deliveryOf } from '../delivery/deliveries.ts';
import { baseBeforeReview, baseBeforeTurn, baseOn, offerWork, openBefore } from '../parallel/bases.ts';
import { paceOf } from '../parallel/pace.ts';
import { placeOf } from '../parallel/places.ts';
import { turnBefore } from '../parallel/what-may-start.ts';
import { fixGateMode, gateMode, isFinalReview, isFix, visitOf } from '../queries.ts';
import { gateQuestion } from '../questions/task.ts';
import type { ActiveTask, Asking, Feedback, Restart, Reviewer, Role, Step } from '../state.ts';
import { concludeIfUnchanged } from '../watch/replies.ts';
import { stopping, takeAlertsToSend } from './alerts.ts';
import { hasNewChecks } from './checks.ts';
import { concludeFinalReview } from './extra-tasks.ts';
import { concludeReview, mayBeRead, unasked } from './review.ts';
import { chooseAgent, mayReviewTogether, reviewersOf, STAGE_OF_ROLE } from './roles.ts';
import { beginRound, endRound } from './rounds.ts';

/** The ways in which a task goes from one step to the next. Answers, moves and results all use these. */

type NewStep<S = Step> = S extends Step ? Omit<S, 'op'> : never;

export function setStep(change: Change, task: ActiveTask, step: NewStep): void {
  const { work } = task;
  const held = work.place ? null : placeOf(change.run, task);
  work.step = { ...step, op: change.newOp() };
  work.question = null;
  const place = paceOf(change.run).isFast ? placeOf(change.run, task) : null;
  work.place = place && place !== held ? 'asked' : null;
  const isImplementing = step.kind === 'agent' && step.role === 'implementer' && !visitOf(work);
  if (isImplementing || step.kind === 'wait' || step.kind === 'discard') work.offer = null;
  if (step.kind === 'commit') work.may_have_landed = true;
  if (work.has_new_text && isImplementing && work.step.kind === 'agent') {
    work.has_new_text = false;
    // A retry's brief has the whole text as it is.
    if (work.step.restart?.kind !== 'retry') work.step.restart = { kind: 'text_changed' };
  }
}

/** What was said of the task's change no longer holds: no reviewer's approval, and not the person's. */
export function reopenReviews(task: ActiveTask): void {
  update(task.work, { standing: 'open', passed: [], owes_approval: false });
  task.approval = null;
}

export function implement(
  change: Change,
  task: ActiveTask,
  feedback: Feedback | null,
  restart: Restart | null = null,
): void {
  if (endIfReview(change, task)) return;
  if (isFinalReview(task)) {
    endFinalReview(change, task, feedback);
    return;
  }
  const before = task.work.feedback;
  reopenReviews(task);
  update(task.work, { feedback, rechecks: 0 });
  // An implementer who had to wait in the middle of a round goes on with that round.
  if (feedback && !(restart && feedback === before)) beginRound(task, feedback);
  // Only a waiver outlasts a fix round: the rest was said of a tree that is about to change.
  task.overrides = [];
  change.record(task, { kind: 'implementing', title: task.title, is_fix: feedback !== null });
  startAgent(change, task, 'implementer', restart);
}

/** Runs the current step again, as a new op. */
export function repeatStep(change: Change, task: ActiveTask, restart: Restart): void {
  const { step } = task.work;
  if (step.kind !== 'agent') {
    setStep(change, task, step);
    return;
  }
  const keepsConversation = step.role === 'implementer' || restart.kind === 'reminder';
  // A visit stays one, or the agent would take up old feedback with nobody there.
  const why = (restart.kind === 'interrupted' && visitOf(task.work)) || restart;
  const session = keepsConversation ? step.session : null;
  setStep(change, task, { ...step, restart: why, held: false, session, second: null });
  chooseAgent(change, task);
}

export function verify(change: Change, task: ActiveTask): void {
  task.phase = 'verifying';
  task.verify_attempts++;
  setStep(change, task, { kind: 'check' });
}

/** The task goes back, unless the person has to be asked first. */
export function reject(change: Change, task: ActiveTask, feedback: Feedback): void {
  const { run } = change;
  const { work } = task;
  endRound(task);
  update(work, { feedback, offer: null });
  if (run.review) {
    // Nobody will mend it, so the verdict is to have all that is wrong. Only an obstacle keeps the reviewers away.
    if (feedback.kind !== 'obstacles') work.feedback = null;
    proceed(change, task);
  } else if (feedback.kind === 'review' && fixGateMode(run) === 'gated') {
    waitFor(change, task, feedback);
  } else if (work.fix_rounds >= run.settings.max_fix_rounds && !isFinalReview(task)) {
    waitFor(change, task, { kind: 'fix_limit', rounds: work.fix_rounds, feedback, alerts: task.alerts });
  } else {
    work.fix_rounds++;
    implement(change, task, feedback);
  }
}

/** Starts whatever the task still lacks after its checks, a review or a gate. */
export function proceed(change: Change, task: ActiveTask): void {
  const { run } = change;
  const { work } = task;
  endRound(task);
  if (hasNewChecks(run, task) && !(run.review && work.feedback)) {
    change.record(task, { kind: 'checks_added' });
    verify(change, task);
    return;
  }
  if (run.review) {
    const [reviewer] = mayBeRead(task) ? unasked(run, run.review, task) : [];
    if (reviewer) startReviewer(change, task, reviewer);
    else endIfReview(change, task, false);
    return;
  }
  const alerts = takeAlertsToSend(change, task);
  if (alerts.length > 0) {
    // This is no fix round: the checks have passed, and the night is to go on whatever the answer.
    implement(change, task, { kind: 'alerts', alerts });
    return;
  }
  if (askOfAlerts(change, task)) return;
  if (!isFinalReview(task)) offerWork(task);
  const newer = work.standing === 'open' && !isFinalReview(task) && baseBeforeReview(run, task);
  if (newer) {
    setStep(change, task, { kind: 'replay', ...newer, awaited: null });
    return;
  }
  if (work.standing === 'open') {
    const settled = [...work.passed, ...work.waived];
    // A change of nothing has no quality to review.
    if (work.snapshot?.file_count === 0) settled.push('quality-reviewer');
    const reviewers = isFinalReview(task) ? (['final-reviewer'] as const) : reviewersOf(run, task);
    const [reviewer, next] = reviewers.filter((candidate) => !settled.includes(candidate));
    if (reviewer) {
      startReviewer(change, task, reviewer, next);
      return;
    }
    work.standing = 'reviewed';
  }
  if (isFinalReview(task)) {
    endFinalReview(change, task, null);
    return;
  }
  if (concludeIfUnchanged(change, task)) {
    setStep(change, task, { kind: 'discard', why: 'reviewed' });
    return;
  }
  if (work.standing === 'reviewed') {
    const mode = gateMode(run);
    // The person is there for a fix, and it is pushed at once.
    const isPushedAtOnce = isFix(task) || deliveryOf(run, task).replaying?.includes(task.key);
    if (mode === 'gated' || (mode === 'deferred' && isPushedAtOnce)) {
      waitFor(change, task, gateQuestion(task));
      return;
    }
    update(work, { standing: 'approved', owes_approval: mode === 'deferred' });
    const { title, group, summary } = task;
    const mustWait = work.slot && (turnBefore(run, task) || work.base !== deliveryOf(run, task).tip);
    change.record(task, { kind: 'approved', title, group, summary, ...(mustWait && { must_wait: true }) });
  }
  land(change, task);
}

/** The `next` one starts too, if the two may read together. */
function startReviewer(change: Change, task: ActiveTask, reviewer: Reviewer, next?: Reviewer): void {
  const second = next && mayReviewTogether(change, reviewer, next) ? next : undefined;
  change.record(task, { kind: 'reviewing', by: reviewer, ...(second && { second }) });
  startAgent(change, task, reviewer);
  const { step } = task.work;
  if (second && step.kind === 'agent') step.second = { op: change.newOp(), role: second };
}

/** Ends the task if it is that of `klique review`, and says whether it is. */
export function endIfReview(change: Change, task: ActiveTask, isCutShort = true): boolean {
  const { review } = change.run;
  if (!review) return false;
  concludeReview(change, review, task, isCutShort);
  if (task.work.step.kind !== 'discard') setStep(change, task, { kind: 'discard', why: 'reviewed' });
  return true;
}

/** Asks the person if an alert stops the task, and says whether it did. */
export function askOfAlerts(change: Change, task: ActiveTask): boolean {
  const alerts = stopping(task.alerts).map((alert) => ({ ...alert }));
  if (alerts.length === 0) return false;
  update(task.work, { feedback: { kind: 'alerts', alerts }, offer: null });
  waitFor(change, task, { kind: 'alert', alerts, of: null });
  return true;
}

/** Has the task's change inspected again. For an overridden task, the commit step does that. */
export function lookAgain(change: Change, task: ActiveTask): void {
  if (task.work.standing === 'overridden') land(change, task);
  else verify(change, task);
}

/** Continues after a wait that changed nothing. An overridden task gets no more checks or reviews. */
export function carryOn(change: Change, task: ActiveTask): void {
  if (task.work.standing === 'overridden') land(change, task);
  else proceed(change, task);
}

/** Commits land in plan order, each on the one before. */
export function land(change: Change, task: ActiveTask): void {
  if (endIfReview(change, task)) return;
  const { run } = change;
  const { slot, base, step } = task.work;
  const before = slot && turnBefore(run, task);
  if (before && step.kind !== 'queue') change.record(task, { kind: 'queued', behind: before.address });
  if (before) setStep(change, task, { kind: 'queue' });
  else if (slot && base !== deliveryOf(run, task).tip) replayOnBranch(change, task);
  else setStep(change, task, { kind: 'commit' });
}

/** A task in the queue goes on when its turn has come, or gets ready for that. */
export function followQueue(change: Change, task: ActiveTask): void {
  if (!turnBefore(change.run, task)) {
    carryOn(change, task);
    return;
  }
  const base = baseBeforeTurn(change.run, task);
  if (base) setStep(change, task, { kind: 'replay', ...base, awaited: null });
}

export function replayOnBranch(change: Change, task: ActiveTask): void {
  const base = baseOn(change.run, openBefore(change.run, task), []);
  setStep(change, task, { kind: 'replay', ...base, awaited: null });
}

export function endFinalReview(change: Change, task: ActiveTask, feedback: Feedback | null): void {
  concludeFinalReview(change, task, feedback);
  setStep(change, task, { kind: 'discard', why: 'reviewed' });
}

export function startAgent(change: Change, task: ActiveTask, role: Role, restart: Restart | null = null): void {
  task.phase = STAGE_OF_ROLE[role];
  setStep(change, task, {
    kind: 'agent',
    role,
    seat: role === 'implementer' ? task.work.seat : 'own',
    wait: null,
    restart,
    session: role === 'implementer' ? task.work.session : null,
    reminders: 0,
    has_tampered: false,
    held: false,
    second: null,
  });
  chooseAgent(change, task);
}

function waitFor(change: Change, task: ActiveTask, asking: Asking): void {
  setStep(change, task, { kind: 'gate' });
  change.ask(task, asking);
}
