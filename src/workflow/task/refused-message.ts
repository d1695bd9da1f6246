import { templateLike } from '../../text/commit-template.ts';
import { firstLine, indent } from '../../text/words.ts';
import type { Asking } from '../change.ts';
import type { Result } from '../events.ts';
import { asking, CHOICES, type Choice } from '../questions/questions.ts';
import type { ActiveTask, Question, Run } from '../state.ts';
import { nameOf } from '../wording.ts';

/** A hook has refused a commit's message. No agent can mend that, so the person gives another. */

const RETRY: Choice = { does: 'try again, with your commit message if you give one', text: 'optional' };

export function refusedMessageQuestion(task: ActiveTask, refusal: Result & { kind: 'message_refused' }): Asking {
  const later = refusal.isPlanned
    ? 'To replace all of the plan\'s messages, set "commit_style": "impl" and a "commit_template" such as "{type}: {subject}" in .klique/config.json, then retry.'
    : 'Later tasks with no message in the plan then follow its form. To settle that for every run, set "commit_template" in .klique/config.json, such as "{type}: {subject}", then retry.';
  const question = asking(
    'error',
    `${nameOf(task)} — klique cannot go on`,
    `A hook refused the commit's message, "${firstLine(refusal.message)}":\n${indent(refusal.tail, '    ')}`,
    `Give one that it accepts: klique answer retry --text "MESSAGE"\n${later}`,
  );
  return { ...question, takes_message: true };
}

export function choiceOf(question: Pick<Question, 'kind' | 'takes_message'>, name: string): Choice | undefined {
  return question.takes_message && name === 'retry' ? RETRY : CHOICES[question.kind][name];
}

/** Whether the text of `klique task retry` would reach anyone: as the commit's message, or as a note to an agent. */
export function readsRetryText({ work: { step, question } }: ActiveTask): boolean {
  if (question?.takes_message) return true;
  if (step.kind === 'check' || step.kind === 'replay') return question?.kind !== 'error';
  return step.kind !== 'commit' && step.kind !== 'discard';
}

/** Once the task is committed, its message is known to pass the hooks. */
export function learnMessageForm(run: Run, { work }: ActiveTask): void {
  const template = work.given_message && templateLike(work.given_message);
  if (template) run.given_template = template;
}
