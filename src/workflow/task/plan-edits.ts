import { someOf } from '../../text/words.ts';
import type { Change } from '../change.ts';
import { isActive, visitOf } from '../queries.ts';
import type { ActiveTask, Task, TaskFacts } from '../state.ts';
import { nameOf } from '../wording.ts';
import { proceed, reopenReviews, repeatStep } from './steps.ts';

/** The plan was edited under a task that is under way or committed. */
export function followEdit(change: Change, task: Task, before: TaskFacts): void {
  if (task.stale) return;
  const hasNewText = task.fingerprint !== before.fingerprint;
  if (isActive(task)) {
    if (hasNewText || (before.context !== undefined && task.context !== before.context)) followText(change, task);
    followName(task, before);
  } else if (hasNewText && isBuiltFromOtherText(task)) {
    const text = `Task ${task.address}: its text changed after it was committed, and it is not built again. To have the change made, add a task to the plan.`;
    change.record('warning', task, text);
  }
}

/** People edit a plan while it runs, so this is no question. `texts` are the open tasks' fingerprints until now. */
export function markEdited(change: Change, texts: ReadonlyMap<string, string>): void {
  const edited = change.run.tasks.filter(
    ({ key, stale, fingerprint }) => texts.has(key) && (stale || texts.get(key) !== fingerprint),
  );
  for (const task of edited) task.edited_under_agent = true;
  const addresses = edited.map(({ address }) => address);
  const text = `Task ${someOf(addresses, 10)} was changed or removed in the plan while an agent was at work. If that was not you, undo it.`;
  if (edited.length > 0) change.record('warning', null, text);
}

export function isBuiltFromOtherText({ commit, built_from: text, fingerprint, stale }: Task): boolean {
  return commit !== null && text !== null && text !== fingerprint && !stale;
}

/** The implementer and the reviewers have to go by the same text. */
function followText(change: Change, task: ActiveTask): void {
  const { work } = task;
  const { step } = work;
  const say = (text: string) => change.record('note', task, `Task ${task.address}: its text changed ${text}.`);
  if (task.phase === 'planned' || step.kind === 'discard') return;
  work.has_new_text = true;
  const visit = visitOf(work);
  if (step.kind === 'agent' && step.role === 'implementer' && !visit) {
    say('under its implementer, who gets the new text before anything is checked');
    return;
  }
  // A commit that is being made is allowed to land, and so is one on the person's own word.
  if (step.kind === 'commit' || work.standing === 'overridden') return;
  say(work.reviews.length > 0 ? 'after its review, so it is reviewed again' : 'after it was implemented');
  // An earlier approval would narrow the next review to the files that have changed since.
  work.reviews = work.reviews.filter(({ approved }) => !approved);
  reopenReviews(task);
  if (visit) visit.is_outdated = true;
  else if (step.kind === 'agent') repeatStep(change, task, { kind: 'interrupted' });
  else if (work.question?.kind === 'task_gate') proceed(change, task);
}

/** Keeps an open question true to a task that has another number or title now. */
function followName(task: ActiveTask, before: TaskFacts): void {
  const { question } = task.work;
  if (!question || nameOf(task) === nameOf(before)) return;
  const commands = /(klique (?:diff|attach|task \w+) )([^\s"]+)/g;
  question.text = question.text
    .replace(nameOf(before), () => nameOf(task))
    .replace(commands, (whole, command: string, address: string) =>
      address === before.address ? command + task.address : whole,
    );
}
