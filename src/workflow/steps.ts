import { activeIn, freeSlot, isConcurrent, newerFooting, turnBefore } from './ahead.ts';
import type { Asking, Change } from './change.ts';
import { deliveryOf } from './deliveries.ts';
import { concludeFinalReview } from './extra-tasks.ts';
import {
  fixGateMode,
  gateMode,
  hasNewChecks,
  isActive,
  isFinalReview,
  isHeld,
  reviewersOf,
  STAGE_OF_ROLE,
  visitOf,
} from './queries.ts';
import { fixLimitQuestion, gateQuestion, holdQuestion, reviewQuestion } from './questions.ts';
import { seatAgent } from './seats.ts';
import type { ActiveTask, Feedback, Footing, Restart, Role, Step, Task } from './state.ts';
import { announcement, DONE_BY_HAND, nameOf, ROLE_NAMES } from './wording.ts';

/** The ways in which a task goes from one step to the next. Answers, moves and results all use these. */

type NewStep<S = Step> = S extends Step ? Omit<S, 'op'> : never;

export function setStep(change: Change, task: ActiveTask, step: NewStep): void {
  task.work.step = { ...step, op: change.newOp() };
  task.work.question = null;
  if (step.kind === 'commit') task.work.may_have_landed = true;
}

export function begin(change: Change, task: Task, on: Footing | null = null): void {
  const { run } = change;
  const delivery = deliveryOf(run, task);
  // A fix takes in the remote's commits, which only the delivery's own worktree can.
  const isBeside = activeIn(run, delivery).length > 0 || (isConcurrent(run) && task.extra?.kind !== 'fix');
  task.started_at = (task.carried && task.started_at) || change.at;
  task.work = {
    step: { kind: 'begin', op: change.newOp() },
    question: null,
    halt: null,
    ...(isBeside ? freeSlot(run, task) : { slot: null, worktree: delivery.worktree }),
    base: null,
    on,
    is_current: false,
    replayed: null,
    owes_approval: false,
    may_have_landed: false,
    snapshot: null,
    checks: [],
    reviews: [],
    passed: [],
    waived: [],
    standing: 'open',
    feedback: null,
    fix_rounds: 0,
    rechecks: 0,
    amendments: [],
    // The CLIs keep a conversation with its folder.
    session: run.settings.context === 'pr' && !isBeside ? delivery.session : null,
    seat: 'own',
    counted: 0,
    fix_summary: null,
  };
  if (isActive(task) && isHeld(task)) change.ask(task, holdQuestion(task));
}

export function implement(change: Change, task: ActiveTask, feedback: Feedback | null): void {
  if (isFinalReview(task)) {
    endFinalReview(change, task, feedback);
    return;
  }
  Object.assign(task.work, { feedback, passed: [], standing: 'open', rechecks: 0, owes_approval: false });
  task.approval = null;
  // Only a waiver outlasts a fix round: the rest was said of a tree that is about to change.
  task.overrides = [];
  change.record(
    'stage',
    task,
    feedback ? `Task ${task.address}: back to the implementer` : `${nameOf(task)} — implementing`,
  );
  startAgent(change, task, 'implementer');
}

/** Runs the current step again, as a new op. */
export function repeatStep(change: Change, task: ActiveTask, restart: Restart): void {
  const { step } = task.work;
  if (step.kind !== 'agent') {
    setStep(change, task, step);
    return;
  }
  const keepsSession = step.role === 'implementer' || restart.kind === 'reminder';
  // A visit stays one, or the agent would take up old feedback with nobody there.
  const why = (restart.kind === 'interrupted' && visitOf(task.work)) || restart;
  setStep(change, task, { ...step, restart: why, held: false, session: keepsSession ? step.session : null });
  seatAgent(change, task);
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
  work.feedback = feedback;
  if (feedback.kind === 'review' && fixGateMode(run) === 'gated') {
    waitFor(change, task, reviewQuestion(task, feedback));
  } else if (work.fix_rounds >= run.settings.max_fix_rounds && !isFinalReview(task)) {
    waitFor(change, task, fixLimitQuestion(task, feedback));
  } else {
    work.fix_rounds++;
    implement(change, task, feedback);
  }
}

/** After the checks, a review or a gate: whatever the task still lacks comes next. */
export function proceed(change: Change, task: ActiveTask): void {
  const { run } = change;
  const { work } = task;
  if (hasNewChecks(run, task)) {
    change.record('note', task, `Task ${task.address} has new checks, so the checks run again.`);
    verify(change, task);
    return;
  }
  const newer = work.standing === 'open' && !isFinalReview(task) && newerFooting(run, task);
  if (newer) {
    setStep(change, task, { kind: 'replay', ...newer });
    return;
  }
  if (work.standing === 'open') {
    const settled = [...work.passed, ...work.waived];
    // A change of nothing has no quality to review.
    if (work.snapshot?.file_count === 0) settled.push('quality-reviewer');
    const reviewers = isFinalReview(task) ? (['final-reviewer'] as const) : reviewersOf(run, task);
    const reviewer = reviewers.find((candidate) => !settled.includes(candidate));
    if (reviewer) {
      change.record('stage', task, `Task ${task.address}: with the ${ROLE_NAMES[reviewer]}`);
      startAgent(change, task, reviewer);
      return;
    }
    work.standing = 'reviewed';
  }
  if (isFinalReview(task)) {
    endFinalReview(change, task, null);
    return;
  }
  if (work.standing === 'reviewed') {
    const mode = gateMode(run);
    // The person is there for a fix, and it is pushed at once.
    if (mode === 'gated' || (mode === 'deferred' && task.extra?.kind === 'fix')) {
      waitFor(change, task, gateQuestion(task));
      return;
    }
    Object.assign(work, { standing: 'approved', owes_approval: mode === 'deferred' });
    change.record('approved', task, announcement(task));
  }
  land(change, task);
}

/** Commits land in plan order, each on the one before. */
export function land(change: Change, task: ActiveTask): void {
  const { run } = change;
  const { slot, base, step } = task.work;
  const before = slot && turnBefore(run, task);
  if (before && step.kind !== 'queue')
    change.record('stage', task, `Task ${task.address}: ready, and waits for task ${before.address} to be committed`);
  if (before) setStep(change, task, { kind: 'queue' });
  else if (slot && base !== deliveryOf(run, task).tip) setStep(change, task, { kind: 'replay', on: null });
  else setStep(change, task, { kind: 'commit' });
}

/** One that has no worktree yet is committed as soon as it has. */
export function markDone(change: Change, task: ActiveTask): void {
  if (isFinalReview(task)) endFinalReview(change, task, null);
  else if (task.work.base && !task.carried) override(change, task, DONE_BY_HAND);
  else task.done_by_hand = true;
}

function endFinalReview(change: Change, task: ActiveTask, feedback: Feedback | null): void {
  concludeFinalReview(change, task, feedback);
  setStep(change, task, { kind: 'discard', why: 'reviewed' });
}

/** The person has the snapshot committed as it is. */
export function override(change: Change, task: ActiveTask, what: string): void {
  task.overrides = [what];
  task.work.standing = 'overridden';
  Object.assign(task.work, { rechecks: 0, owes_approval: false });
  land(change, task);
}

/** What the person says about a task reaches its implementer and its reviewers. */
export function amend(task: ActiveTask, text: string | null): void {
  // Op 0 is no attempt's, so no later sighting of an agent replaces these words.
  if (text) task.work.amendments.push({ op: 0, text });
}

export function sendBack(change: Change, task: ActiveTask, text: string): void {
  amend(task, text);
  task.work.fix_rounds = 0;
  implement(change, task, { kind: 'comment', text });
}

export function retry(change: Change, task: ActiveTask, text: string | null): void {
  const { work } = task;
  amend(task, text);
  if (work.step.kind === 'gate') {
    work.fix_rounds = Math.min(1, change.run.settings.max_fix_rounds);
    implement(change, task, work.feedback);
    return;
  }
  if (work.step.kind === 'agent') Object.assign(work.step, { reminders: 0, has_tampered: false });
  // The person may know that a limit has been lifted.
  change.run.limits = {};
  work.rechecks = 0;
  const trouble = work.question?.kind === 'blocked' ? work.question.text : null;
  // Without words to act on, the retry of a visit is a visit.
  repeatStep(change, task, visitOf(work) && !text ? { kind: 'interrupted' } : { kind: 'retry', trouble });
}

/** A task that is neither under way nor done keeps nothing of an earlier try. */
export function backToPlanned(task: Task): void {
  Object.assign(task, {
    phase: 'planned',
    work: null,
    done_by_hand: false,
    verify_attempts: 0,
    last_verify_result: null,
    started_at: null,
    summary: null,
    unverified: [],
    overrides: [],
  } satisfies Partial<Task>);
}

export function startAgent(change: Change, task: ActiveTask, role: Role, restart: Restart | null = null): void {
  task.phase = STAGE_OF_ROLE[role];
  const session = role === 'implementer' ? task.work.session : null;
  setStep(change, task, {
    kind: 'agent',
    role,
    seat: role === 'implementer' ? task.work.seat : 'own',
    wait: null,
    restart,
    session,
    reminders: 0,
    has_tampered: false,
    held: false,
  });
  seatAgent(change, task);
}

function waitFor(change: Change, task: ActiveTask, asking: Asking): void {
  setStep(change, task, { kind: 'gate' });
  change.ask(task, asking);
}
