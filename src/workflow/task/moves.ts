import { KliqueError } from '../../errors.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { msOf } from '../../text/time.ts';
import { shortId } from '../../text/words.ts';
import { type Change, update } from '../change.ts';
import { deliveryOf, isUnmerged } from '../delivery/deliveries.ts';
import type { Move } from '../events.ts';
import { blockers, blockersInOrder } from '../parallel/waiting.ts';
import {
  advanceDoes,
  findTask,
  isActive,
  isFinalReview,
  nameOf,
  shortNameOf,
  visitOf,
  wholeScope,
} from '../queries.ts';
import { takesMessage } from '../questions/choices.ts';
import type { ActiveTask, Override, Reviewer, Run, Task } from '../state.ts';
import { forgetLimits } from './limits.ts';
import { refusersIn } from './overrides.ts';
import { chooseAgent } from './roles.ts';
import { endFinalReview, implement, land, proceed, repeatStep, setStep, verify } from './steps.ts';
import { resetTask } from './unstarted.ts';

/** What the person can do to a task by hand. Answers to questions use the same moves. */

/** `klique task MOVE ID`: the person moves one task by hand. */
export function move(change: Change, address: string, how: Move, given: string | null, expected?: string | null): void {
  const task = findTask(change.run, address);
  const does = advanceDoes(task);
  if (expected !== undefined && does && does !== expected)
    throw refusal(task, 'has just moved on, so nothing was done', '');
  const text = given?.trim() || null;
  if (task.approval && !task.work) refuseAtDeferredGate(change.run, task, task.approval.id, how);
  if (task.phase === 'done') {
    const cure = task.commit ? waysToChange(change.run, task, task.commit) : '';
    throw refusal(task, task.commit ? 'is committed' : 'is marked as done in the plan', cure);
  }
  if (task.stale && !task.work) throw refusal(task, 'is no longer in the plan', '');
  if (text && how !== 'back' && how !== 'retry')
    throw refusal(task, `gets no note with "${how}"`, 'Only back and retry take --text.');
  if (text && !task.work) {
    const cure = `Put your words in its text in the plan, or give them to every later agent: klique note --plan ${shellQuote(change.run.name)} "..."`;
    throw refusal(task, 'is not under way, so no agent would read your note', cure);
  }
  change.record(task, { kind: 'moved', move: how, text });
  if (isActive(task)) moveActive(change, task, how, text);
  else moveWaiting(change, task, how);
}

function waysToChange(run: Run, task: Task, commit: string): string {
  const delivery = deliveryOf(run, task);
  const undo = `To undo it, revert ${shortId(commit)} or add a task to the plan.`;
  if (!delivery.base || !isUnmerged(delivery)) return undo;
  const fix = `klique fix ${shellQuote(delivery.id)} --plan ${shellQuote(run.name)} --text "..."`;
  return `To have an agent change it: ${fix}\n${undo}`;
}

/** At a deferred gate, the question's answers do what these moves do at an ordinary one. */
function refuseAtDeferredGate({ mode }: Run, task: Task, id: string, how: Move): void {
  if (how !== 'back' && how !== 'retry' && how !== 'advance') return;
  const cure =
    how === 'advance'
      ? `To approve it: klique answer ${id} yes`
      : `To send it back: klique answer ${id} comment --text "..."`;
  const first = mode === 'stopped' ? 'Resume the run with klique run. ' : '';
  throw refusal(task, 'has been committed, and waits for your approval', first + cure);
}

function moveWaiting(change: Change, task: Task, how: Move): void {
  const { run } = change;
  if (how === 'back' || (how === 'retry' && !task.skipped)) throw refusal(task, 'has not been started', '');
  if (how === 'advance') {
    const blocker = blockers(run).get(task.key);
    if (blocker) throw refusal(task, `is blocked by ${nameOf(blocker)}`, 'Finish or skip that one first.');
    if (task.skipped) throw refusal(task, 'was skipped', `Bring it back with: klique task reset ${task.address}`);
    const alone = blockersInOrder(run).has(task.key) ? '' : ` --task ${task.address}`;
    throw refusal(task, 'has not been started', `Start it with: klique run${alone}`);
  }
  // What came off the branch is the work that `done` commits.
  if (how !== 'done' || !task.carried) resetTask(task);
  task.skipped = how === 'skip';
  task.done_by_hand = how === 'done';
  // There is work again, but only `klique run` starts any.
  if (run.mode === 'finished' && !task.skipped) update(run, { mode: 'paused', ...wholeScope(run) });
}

function moveActive(change: Change, task: ActiveTask, how: Move, text: string | null): void {
  const { step, question } = task.work;
  if (step.kind === 'discard' && how !== 'retry') throw refusal(task, 'is being taken out', 'Try again in a moment.');
  const moves: Record<Move, () => void> = {
    skip: () => setStep(change, task, { kind: 'discard', why: 'skipped' }),
    reset: () => setStep(change, task, { kind: 'discard', why: 'reset' }),
    done: () => markDone(change, task),
    advance: () => advance(change, task),
    back: () => {
      if (task.phase === 'planned') throw refusal(task, 'has not been implemented yet', '');
      if (!text && question && step.kind === 'gate' && question.kind !== 'task_gate') retry(change, task, null);
      else sendBack(change, task, text ?? '');
    },
    retry: () => {
      if (question?.kind === 'task_gate')
        throw refusal(task, 'is approved and waits at its gate', `To send it back: klique task back ${task.address}`);
      if (text && !readsRetryText(task))
        throw refusal(task, 'has no agent left to read your note', 'Leave out --text.');
      retry(change, task, text);
    },
  };
  moves[how]();
}

/** Ends an agent's stage or passes a gate. It never passes a check. */
function advance(change: Change, task: ActiveTask): void {
  const { step, question, feedback } = task.work;
  if (step.kind === 'agent') {
    if (step.role === 'implementer') verify(change, task);
    else waive(change, task, [step.role]);
  } else if (question?.kind === 'task_gate') {
    approve(change, task);
  } else if (step.kind === 'gate' && feedback?.kind === 'review') {
    waive(change, task, refusersIn(feedback));
  } else if (step.kind === 'gate' && question?.kind !== 'alert') {
    const cure = `To commit it all the same, as an override: klique task done ${task.address}`;
    throw refusal(task, 'has a failing check, and advance never passes one', cure);
  } else {
    const cure = question
      ? `Answer question ${question.id}.`
      : `It goes on by itself${change.run.mode === 'running' ? '' : ' once the run is resumed'}.`;
    throw refusal(task, question?.kind === 'alert' ? 'has an alert' : 'is at a step that klique does itself', cure);
  }
}

/** Whether the text of `klique task retry` would reach anyone: as the commit's message, or as a note to an agent. */
function readsRetryText({ work: { step, question } }: ActiveTask): boolean {
  if (takesMessage(question)) return true;
  if (step.kind === 'check' || step.kind === 'replay') return question?.kind !== 'error';
  return step.kind !== 'commit' && step.kind !== 'discard';
}

function refusal(task: Task, state: string, cure: string): KliqueError {
  return new KliqueError(`${shortNameOf(task)} ${state}.`, cure);
}

/** A task that has no worktree yet is committed as soon as it has one. */
export function markDone(change: Change, task: ActiveTask): void {
  if (isFinalReview(task)) endFinalReview(change, task, null);
  else if (task.work.base && !task.carried) override(change, task, { kind: 'done_by_hand' });
  else task.done_by_hand = true;
}

/** The person has the snapshot committed as it is. */
export function override(change: Change, task: ActiveTask, ...what: Override[]): void {
  task.overrides = what;
  update(task.work, { standing: 'overridden', rechecks: 0, owes_approval: false, offer: null });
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
  endWaits(change, task);
  change.hasLiftedLimits = true;
  work.rechecks = 0;
  const trouble = work.question?.kind === 'blocked' ? work.question : null;
  // Without words to act on, the retry of a visit is a visit.
  repeatStep(change, task, visitOf(work) && !text ? { kind: 'interrupted' } : { kind: 'retry', trouble });
}

/** Forgets the limits of the run's login, and starts the agents that wait them out. `retried` is started by its retry. */
export function endWaits(change: Change, retried?: ActiveTask): void {
  forgetLimits(change);
  for (const task of change.run.tasks.filter(isActive)) {
    const { step, question } = task.work;
    if (task === retried || question || step.kind !== 'agent' || (step.wait?.until_ms ?? 0) <= msOf(change.at))
      continue;
    change.record(task, { kind: 'wait_over', role: step.role });
    setStep(change, task, { ...step, wait: null });
    chooseAgent(change, task);
  }
}

export function approve(change: Change, task: ActiveTask): void {
  task.work.standing = 'approved';
  proceed(change, task);
}

export function waive(change: Change, task: ActiveTask, reviewers: readonly Reviewer[]): void {
  task.work.waived.push(...reviewers);
  for (const by of reviewers) change.record(task, { kind: 'waived', by });
  proceed(change, task);
}
