import { KliqueError, unlessRefused } from '../../errors.ts';
import { type Change, update } from '../change.ts';
import { acceptChanges, declineChanges } from '../consent/changed.ts';
import { agreeTo, approveCommands, pushCommands } from '../consent/commands.ts';
import { deliveryOf, deliveryWithId, labelOf } from '../delivery/deliveries.ts';
import { finishRun } from '../delivery/delivering.ts';
import { acceptFeedback, declineFeedback } from '../delivery/sync-and-fix.ts';
import { findTask, isActive, isLive, isOpen, keptQuestions, type OpenQuestion, openQuestions } from '../queries.ts';
import { stop } from '../run/lifecycle.ts';
import type { ActiveTask, Delivery, Question, Run, Task } from '../state.ts';
import { acceptAlerts, acceptOnBranch } from '../task/alerts.ts';
import { approveAll, commentOn } from '../task/deferred-gate.ts';
import { addFix } from '../task/extra-tasks.ts';
import { amend, approve, markDone, override, retry, sendBack, waive } from '../task/moves.ts';
import { acceptedDespite, refusersIn } from '../task/overrides.ts';
import { carryOn, implement, lookAgain, proceed, setStep, verify } from '../task/steps.ts';
import { forgetOvertaken } from './aside.ts';
import { type ByChoice, lookUp, offeredChoices, textTaken } from './choices.ts';

export function answer(change: Change, id: string, typed: string, given: string | null): void {
  const { run } = change;
  const question = keptQuestions(run).find((kept) => kept.id === id);
  if (!question) throw new KliqueError(`Question ${id} is not open.`, 'klique status lists the open questions.');
  const text = given?.trim() || null;
  const choice = readChoice(run, question, typed, text);
  if (run.held_answers.length > 0) run.held_answers = run.held_answers.filter((held) => held.id !== id);
  if (openQuestions(run).some((open) => open.id === id)) {
    change.record(question.task, { kind: 'answered', id, choice, text });
    lookUp(effects(change, question, choice, text), question.kind, choice)?.();
  } else if (choice === 'stop') {
    // A stop that was held would come when nobody expects it.
    if (isLive(run)) stop(change);
  } else {
    run.held_answers.push({ id, choice, text });
    change.record(question.task, { kind: 'answer_held', id, choice, text });
  }
}

/** Acts on one held answer whose question is open again, or has gone for good. Returns whether there was one. */
export function settleHeldAnswer(change: Change): boolean {
  const { run } = change;
  forgetOvertaken(run);
  for (const { id, choice, text } of run.held_answers) {
    const question = keptQuestions(run).find((kept) => kept.id === id);
    if (!question || !unlessRefused(() => readChoice(run, question, choice, text))) {
      run.held_answers = run.held_answers.filter((held) => held.id !== id);
      change.record(null, { kind: 'answer_dropped', id, choice, text });
      return true;
    }
    if (!openQuestions(run).some((open) => open.id === id)) continue;
    answer(change, id, choice, text);
    return true;
  }
  return false;
}

/** What each choice does. */
function effects(change: Change, question: OpenQuestion, choice: string, text: string | null): ByChoice<() => void> {
  const { run } = change;
  const onTask = (act: (task: ActiveTask) => void) => () => {
    if (!question.task || !isActive(question.task)) throw new Error(`Question ${question.id} has no task under way.`);
    act(question.task);
  };
  const onDelivery = (act: (delivery: Delivery) => void) => () => act(deliveryWithId(run, question.delivery ?? ''));
  const settle = (fields: Partial<Delivery>, then?: () => void) =>
    onDelivery((delivery) => {
      update(delivery, { ...fields, question: null });
      then?.();
    });
  // The task at a deferred gate is committed already.
  const deferred = question.task?.approval?.id === question.id ? question.task : null;
  const halt = () => stop(change);
  const tryAgain = onTask((task) => retry(change, task, text));
  const name = settle({ named: true, name_problem: null, ...(text && { branch: text }) });
  const fix = onDelivery((delivery) => acceptFeedback(change, delivery, text));
  const passOn = onTask((task) => {
    amend(task, text);
    implement(change, task, task.work.feedback);
  });
  // The person may mend it by hand meanwhile, so the resumed run looks again before it asks again.
  const lookAgainLater = onTask((task) => {
    lookAgain(change, task);
    halt();
  });
  const respond = onTask(({ work }) => {
    if (work.step.kind === 'agent' && 'request' in question)
      work.step.answer = { request: question.request.id, choice, text };
    work.question = null;
  });
  const pass = deferred ? () => update(deferred, { approval: null }) : onTask((task) => approve(change, task));
  return {
    start: { yes: () => approveCommands(run), no: halt },
    changed: { yes: () => acceptChanges(change), no: () => declineChanges(run) },
    branch: { yes: name, name },
    after_pr: { continue: settle({ is_last_out: false }), close: settle({}, () => finishRun(change)) },
    finish: {
      // The question showed the commands that push.
      pr: settle({ outcome: 'pr' }, () => agreeTo(run, pushCommands(run))),
      merge: settle({ outcome: 'merge' }),
      keep: settle({ outcome: 'keep' }),
    },
    fix: { yes: fix, modify: fix, no: onDelivery((delivery) => declineFeedback(change, delivery)) },
    blocked: {
      retry: tryAgain,
      done: onTask((task) => markDone(change, task)),
      skip: onTask((task) => setStep(change, task, { kind: 'discard', why: 'skipped' })),
      stop: halt,
    },
    advance: { yes: onTask((task) => verify(change, task)) },
    review: {
      yes: passOn,
      modify: passOn,
      skip: onTask((task) => {
        const { feedback } = task.work;
        if (feedback?.kind === 'review') waive(change, task, refusersIn(feedback));
        else proceed(change, task);
      }),
    },
    fix_limit: {
      retry: tryAgain,
      accept: onTask((task) => override(change, task, ...acceptedDespite(task.work.feedback))),
      defer: onTask((task) => {
        deliveryOf(run, task).deferred = { until: text === null ? null : laterTask(run, task, text) };
        task.work.fix_rounds = 0;
        verify(change, task);
      }),
      stop: lookAgainLater,
    },
    alert: question.task
      ? {
          accept: onTask((task) => {
            acceptAlerts(task);
            carryOn(change, task);
          }),
          retry: tryAgain,
          stop: lookAgainLater,
        }
      : {
          accept: onDelivery((delivery) => {
            if ('alerts' in question) acceptOnBranch(delivery, question.alerts);
            run.job = null;
          }),
          retry: onDelivery((delivery) => scanAgain(change, delivery, text)),
          stop: halt,
        },
    task_gate: {
      yes: pass,
      auto: () => {
        approveAll(run);
        pass();
        passLaterGates(change, question.task);
      },
      comment: deferred
        ? () => commentOn(change, deferred, text)
        : onTask((task) => sendBack(change, task, text ?? '')),
    },
    attention: { attach: () => refuseDialog(question) },
    permission: { yes: respond, always: respond, no: respond, never: respond },
    base_red: { continue: onTask((task) => implement(change, task, null)), stop: halt },
    budget: {
      continue: onTask(({ work }) => {
        run.budget_from = { ...run.spent };
        work.question = null;
      }),
      stop: halt,
    },
    // A job that is dropped is still due, so it starts again.
    error: { retry: question.task ? tryAgain : () => update(run, { job: null }), stop: halt },
  };
}

/** Tasks side by side may have reached their gates before the person said not to be asked. */
function passLaterGates(change: Change, answered: Task | null): void {
  const { tasks } = change.run;
  for (const task of tasks.slice(tasks.findIndex(({ key }) => key === answered?.key) + 1).filter(isActive)) {
    if (task.work.question?.kind !== 'task_gate') continue;
    change.withdraw(task, 'gate_is_auto');
    proceed(change, task);
  }
}

/** The person may have rewritten the branch. Their words, if they gave any, become a task that comes first. */
function scanAgain(change: Change, delivery: Delivery, note: string | null): void {
  change.run.job = null;
  if (note === null) return;
  const extra = {
    kind: delivery.errand ? 'fix' : 'findings',
    assignment: { kind: 'fix', feedback: null, note },
  } as const;
  addFix(change, delivery, `Take a secret out of ${labelOf(delivery)}`, extra);
}

function refuseDialog({ id, task }: OpenQuestion): never {
  const cure = `Run klique attach ${task?.address}, and answer it there. The question then closes by itself.`;
  throw new KliqueError(`Question ${id} is the agent's own dialog.`, cure);
}

function readChoice(run: Run, question: OpenQuestion, typed: string, text: string | null): string {
  if (question.kind === 'attention') refuseDialog(question);
  const choice = requireChoice(question, typed, text);
  if (choice === 'defer' && text && question.task) laterTask(run, question.task, text);
  return choice;
}

/** The choice that was typed, if the question offers it and the text goes with it. */
export function requireChoice(question: Question, typed: string, text: string | null): string {
  const choice = typed.toLowerCase().replace(/^y$/, 'yes').replace(/^n$/, 'no');
  const choices = offeredChoices(question);
  if (!choices.includes(choice)) {
    const cure = `Its choices are: ${choices.join(', ')}.`;
    throw new KliqueError(`"${typed}" is not a choice of question ${question.id}.`, cure);
  }
  const takes = textTaken(question, choice);
  if (takes === 'required' && !text) {
    const cure = `Add them: klique answer ${question.id} ${choice} --text "..."`;
    throw new KliqueError(`"${choice}" needs your words.`, cure);
  }
  if (!takes && text) {
    const cure = 'Leave out --text, or make another choice.';
    throw new KliqueError(`"${choice}" takes no text, so yours would be lost.`, cure);
  }
  return choice;
}

function laterTask(run: Run, task: Task, address: string): string {
  const until = findTask(run, address);
  if (isOpen(until) && !until.work && until.delivery === task.delivery) return until.key;
  const cure = "Name the task at which the project's checks must pass again, or leave out --text.";
  throw new KliqueError(`Task ${until.address} is not a later task on this branch.`, cure);
}
