import type { Change } from './change.ts';
import { approve, pushCommands } from './commands.ts';
import { labelOf } from './deliveries.ts';
import { afterPrQuestion, branchQuestion, finishQuestion } from './delivery-questions.ts';
import { type Due, dueInErrand, dueInPlan, outcomeOf } from './due.ts';
import { endErrand } from './errands.ts';
import { addFinalReview } from './extra-tasks.ts';
import type { Delivery } from './state.ts';
import { begin } from './steps.ts';
import { closingLine } from './wording.ts';

/** With no task under way: starts the next task or job, asks what has to be asked, or finishes the run. */
export function deliver(change: Change): void {
  const { run } = change;
  // With no work to wait for, a delivery can only be named, kept and gone on from.
  for (let left = 3 * run.deliveries.length; left >= 0; left--) {
    const errand = dueInErrand(run);
    if (!errand && endErrand(change)) return;
    const due = errand ?? dueInPlan(run);
    // A job that failed keeps its question for as long as it is still the next thing to do.
    if (run.job && run.job.kind === due?.kind && run.job.delivery === due.delivery.id) return;
    run.job = null;
    if (!errand) withdrawQuestions(change, due);
    if (!due) finishRun(change);
    if (!due || start(change, due) === 'waits') return;
  }
  throw new Error(`The deliveries of ${run.name} never come to rest.`);
}

/** A paused run starts nothing, but its question can be answered, so that has to stay true. */
export function refreshQuestion(change: Change): void {
  const { run } = change;
  if (run.errand?.status === 'under_way' || !run.deliveries.some(({ question }) => question)) return;
  const due = dueInPlan(run);
  withdrawQuestions(change, due);
  if (!due?.delivery.question) return;
  const asking = due.kind === 'name' ? branchQuestion : due.kind === 'finish' ? finishQuestion : afterPrQuestion;
  change.ask(null, asking(run, due.delivery), due.delivery);
}

export function finishRun(change: Change): void {
  const { run } = change;
  // Feedback that waits to be read keeps the run alive, for that alone.
  if (run.errand?.status === 'under_way') run.errand.back_to = 'finished';
  else run.mode = 'finished';
  for (const delivery of run.deliveries) delivery.is_last_out = false;
  change.record('run', null, closingLine(run));
}

export function answerForDelivery(change: Change, delivery: Delivery, answer: string, text: string | null): void {
  const { run } = change;
  delivery.question = null;
  switch (answer) {
    case 'branch yes':
    case 'branch name':
      Object.assign(delivery, { named: true, name_problem: null, branch: text ?? delivery.branch });
      break;
    case 'after_pr continue':
      delivery.is_last_out = false;
      break;
    case 'after_pr close':
      finishRun(change);
      break;
    case 'finish pr':
      // The question showed them.
      approve(run, pushCommands(run));
      delivery.outcome = 'pr';
      break;
    default:
      delivery.outcome = answer === 'finish merge' ? 'merge' : 'keep';
  }
}

/** A section is out for the first time, as a pull request or as a branch. */
export function markDelivered(delivery: Delivery): void {
  if (delivery.section === null || delivery.record !== null || delivery.marked === 'completed') return;
  Object.assign(delivery, { record: 'due', is_last_out: true });
}

function start(change: Change, due: Due): 'waits' | 'goes on' {
  const { run } = change;
  const { delivery } = due;
  switch (due.kind) {
    case 'task':
      begin(change, due.task);
      return 'waits';
    case 'final_review':
      begin(change, addFinalReview(change, delivery));
      return 'waits';
    case 'name':
      delivery.named = run.flags.yes === true && delivery.name_problem === null;
      if (!delivery.named) change.ask(null, branchQuestion(run, delivery), delivery);
      return delivery.named ? 'goes on' : 'waits';
    case 'finish':
      change.ask(null, finishQuestion(run, delivery), delivery);
      return 'waits';
    case 'after_pr':
      return afterPr(change, delivery);
    case 'keep':
      keep(change, delivery);
      return 'goes on';
    default:
      run.job = { kind: due.kind, op: change.newOp(), delivery: delivery.id, question: null };
      return 'waits';
  }
}

function afterPr(change: Change, delivery: Delivery): 'waits' | 'goes on' {
  const { flags, settings } = change.run;
  const mode = flags.after_pr ?? (flags.yes ? 'continue' : settings.after_pr);
  if (mode === 'ask') {
    change.ask(null, afterPrQuestion(change.run, delivery), delivery);
    return 'waits';
  }
  Object.assign(delivery, { is_last_out: false, question: null });
  if (mode === 'stop') finishRun(change);
  return mode === 'stop' ? 'waits' : 'goes on';
}

function keep(change: Change, delivery: Delivery): void {
  if (outcomeOf(change.run, delivery) === 'pr') {
    const what = delivery.section === null ? 'the delivery' : `the delivery of ${labelOf(delivery)}`;
    change.record(
      'delivery',
      null,
      `There is no remote, so nothing is pushed: the branch ${delivery.branch} is ${what}.`,
    );
  }
  // More work on the branch is asked about afresh.
  Object.assign(delivery, { kept: delivery.tip, outcome: null });
  markDelivered(delivery);
}

function withdrawQuestions({ run }: Change, due: Due | null): void {
  const kind = due?.kind === 'name' ? 'branch' : due?.kind;
  for (const delivery of run.deliveries) {
    if (delivery.id !== due?.delivery.id || delivery.question?.kind !== kind) delivery.question = null;
  }
}
