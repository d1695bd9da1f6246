import { KliqueError } from '../../errors.ts';
import type { Change } from '../change.ts';
import { answerChanged } from '../consent/changed.ts';
import { approveCommands } from '../consent/consent.ts';
import { deliveryOf, deliveryWithId } from '../delivery/deliveries.ts';
import { answerForDelivery } from '../delivery/delivering.ts';
import { answerFeedback } from '../delivery/sync-and-fix.ts';
import { findTask, isActive, isOpen, type OpenQuestion, openQuestions } from '../queries.ts';
import { stop } from '../run/lifecycle.ts';
import type { ActiveTask, Question } from '../state.ts';
import { amend, approve, markDone, override, retry, sendBack, waive } from '../task/by-hand.ts';
import { answerApproval, approveAll } from '../task/deferred-gate.ts';
import { acceptedDespite } from '../task/overrides.ts';
import { choiceOf } from '../task/refused-message.ts';
import { implement, proceed, setStep, verify } from '../task/steps.ts';

export function answer(change: Change, id: string, typed: string, given: string | null): void {
  const question = openQuestions(change.run).find((open) => open.id === id);
  if (!question) throw new KliqueError(`Question ${id} is not open.`, 'klique status lists the open questions.');
  const text = given?.trim() || null;
  const choice = readChoice(question, typed, text);
  change.record('answer', question.task, `You answered ${id} with ${choice}.`, text);
  const { run } = change;
  const delivery = question.delivery === null ? null : deliveryWithId(run, question.delivery);
  const { task } = question;
  if (task?.approval?.id === id) answerApproval(change, task, choice, text);
  else if (task && isActive(task)) answerForTask(change, task, question.kind, choice, text);
  else if (question.kind === 'changed') answerChanged(change, choice === 'yes');
  else if (question.kind === 'start' && choice === 'yes') approveCommands(run);
  else if (!delivery || choice === 'stop') stop(change);
  else if (question.kind === 'fix') answerFeedback(change, delivery, choice, text);
  // The job is still due, so it starts again.
  else if (question.kind === 'error') run.job = null;
  else answerForDelivery(change, delivery, `${question.kind} ${choice}`, text);
}

function readChoice(question: OpenQuestion, typed: string, text: string | null): string {
  const choice = typed.toLowerCase().replace(/^y$/, 'yes').replace(/^n$/, 'no');
  if (question.kind === 'attention') {
    const cure = `Run klique attach ${question.task?.address}, and answer it there. The question then closes by itself.`;
    throw new KliqueError(`Question ${question.id} is the agent's own dialog.`, cure);
  }
  if (!question.choices.includes(choice)) {
    const cure = `Its choices are: ${question.choices.join(', ')}.`;
    throw new KliqueError(`"${typed}" is not a choice of question ${question.id}.`, cure);
  }
  const takes = choiceOf(question, choice)?.text;
  if (takes === 'required' && !text) {
    throw new KliqueError(
      `"${choice}" needs your words.`,
      `Add them: klique answer ${question.id} ${choice} --text "..."`,
    );
  }
  if (!takes && text) {
    throw new KliqueError(
      `"${choice}" takes no text, so yours would be lost.`,
      'Leave out --text, or make another choice.',
    );
  }
  return choice;
}

function answerForTask(change: Change, task: ActiveTask, kind: Question['kind'], choice: string, text: string | null) {
  const { run } = change;
  const { work } = task;
  switch (`${kind} ${choice}`) {
    case 'blocked retry':
    case 'fix_limit retry':
    case 'error retry':
      return retry(change, task, text);
    case 'blocked done':
      return markDone(change, task);
    case 'blocked skip':
      return setStep(change, task, { kind: 'discard', why: 'skipped' });
    case 'advance yes':
      return verify(change, task);
    case 'review yes':
    case 'review modify':
      amend(task, text);
      return implement(change, task, work.feedback);
    case 'review skip':
      return work.feedback?.kind === 'review' ? waive(change, task, work.feedback.by) : proceed(change, task);
    case 'fix_limit accept':
      return override(change, task, acceptedDespite(work.feedback));
    case 'fix_limit defer':
      deliveryOf(run, task).deferred = { until: text === null ? null : laterTask(change, task, text) };
      work.fix_rounds = 0;
      return verify(change, task);
    case 'fix_limit stop':
      // The person may mend it by hand meanwhile, so the resumed run looks again before it asks again.
      verify(change, task);
      return stop(change);
    case 'task_gate auto':
      approveAll(run);
      return approve(change, task);
    case 'task_gate yes':
      return approve(change, task);
    case 'task_gate comment':
      return sendBack(change, task, text ?? '');
    case 'budget continue':
      run.budget_from = { ...run.spent };
      work.question = null;
      return;
    case 'base_red continue':
      return implement(change, task, null);
    default:
      return stop(change);
  }
}

function laterTask({ run }: Change, task: ActiveTask, address: string): string {
  const until = findTask(run, address);
  if (isOpen(until) && !until.work && until.delivery === task.delivery) return until.key;
  const cure = "Name the task at which the project's checks must pass again, or leave out --text.";
  throw new KliqueError(`Task ${until.address} is not a later task on this branch.`, cure);
}
