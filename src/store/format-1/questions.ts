import { questionText } from '../../wording/questions.ts';
import { ROLE_NAMES } from '../../wording/terms.ts';
import { changedQuestion } from '../../workflow/consent/changed.ts';
import { commandsOfRun, unapproved } from '../../workflow/consent/commands.ts';
import { isActive, nameOf, visitOf } from '../../workflow/queries.ts';
import { afterPrQuestion, branchQuestion, finishQuestion } from '../../workflow/questions/delivery.ts';
import { startQuestion } from '../../workflow/questions/start.ts';
import { gateQuestion, unsettledQuestion } from '../../workflow/questions/task.ts';
import { budgetQuestion } from '../../workflow/run/budget.ts';
import { asking } from '../../workflow/state/question.ts';
import type { ActiveTask, Asking, Question, Run, Task, Trouble } from '../../workflow/state.ts';
import { readReport } from './history.ts';

type Guesses = (text: string) => (Asking | null)[];

/**
 * Gives each open question the data that makes its very words, so that it keeps its id when it is asked again.
 * A question that no guess fits stays in words, and can be answered like any other.
 */
export function typeQuestions<R extends Run>(run: R): R {
  retype(run, null, () => [
    changedQuestion(run),
    startQuestion(run),
    { kind: 'start', cause: { kind: 'new_commands', commands: unapproved(run, commandsOfRun(run)) } },
  ]);
  for (const of of run.deliveries) {
    const { feedback } = of;
    retype(of, null, () => [branchQuestion, finishQuestion, afterPrQuestion].map((make) => make(run, of)));
    if (feedback) retype(feedback, null, () => [{ kind: 'fix', of, feedback: feedback.text, doubt: null }]);
  }
  for (const task of run.tasks.filter(isActive)) {
    const visit = visitOf(task.work);
    retype(task.work, task, (text) => [...fromState(task), budgetQuestion(run), ...fromWords(task, text)]);
    if (visit) retype(visit, task, () => fromState({ ...task, work: { ...task.work, passed: visit.passed } }));
  }
  return run;
}

function retype(owner: { question: Question | null }, task: Task | null, guesses: Guesses): void {
  const { question } = owner;
  if (!question || !('text' in question)) return;
  const { id, kind, text } = question;
  // Format 1 called a final review a task too, and without its key so does `questionText`.
  const named = task && { address: task.address, title: task.title };
  const found = guesses(text).find((guess) => guess?.kind === kind && questionText(guess, named) === text);
  if (found && !question.takes_message) owner.question = { id, ...asking.parse(found) };
}

function fromState(task: ActiveTask): (Asking | null)[] {
  const { feedback } = task.work;
  return [
    unsettledQuestion(task),
    gateQuestion(task),
    { kind: 'advance', summary: task.summary },
    feedback?.kind === 'review' ? feedback : null,
    feedback && { kind: 'fix_limit', rounds: task.work.fix_rounds, feedback, alerts: [] },
  ];
}

/** What an agent or a failed step told is in the question alone. */
function fromWords(task: ActiveTask, text: string): Asking[] {
  const [, heading = '', body = ''] =
    /^(.*?)(?:\n\n(.*))?$/s.exec(text.slice(`${nameOf({ ...task, key: null })} — `.length)) ?? [];
  const role = task.work.step.kind === 'agent' ? task.work.step.role : 'implementer';
  const what = heading.slice(`the ${ROLE_NAMES[role]} `.length);
  const screen = body.replace('Its last output:\n', '').replace(/^ {4}/gm, '');
  const once = what.replace(/, 3 times$/, '');
  const troubles: Trouble[] = [
    { kind: 'tampered' },
    { kind: 'silent', problem: /^wrote a report that (.*)/s.exec(once)?.[1] ?? null },
    { kind: 'lost', what: once },
    { kind: 'limited', what: what.replace(/, and waiting has not helped$/, ''), screen },
    { kind: 'stuck', what, screen },
  ];
  const report = readReport(body === 'The implementer gave no reason.' ? '' : body);
  return [
    { kind: 'attention', role, what },
    { kind: 'error', cause: { kind: 'hook_refused', tail: body.replace(/^.*\n/, '') } },
    { kind: 'error', cause: { kind: 'step', problem: body, cure: '' } },
    { kind: 'blocked', cause: { kind: 'report', status: heading === 'failed' ? 'failed' : 'blocked', ...report } },
    ...troubles.map((trouble): Asking => ({ kind: 'blocked', cause: { kind: 'agent', role, trouble } })),
  ];
}
