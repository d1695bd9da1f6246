import type { Change } from '../change.ts';
import { isActive, visitOf } from '../queries.ts';
import type { ActiveTask, Task, TaskFacts } from '../state.ts';
import { proceed, reopenReviews, repeatStep } from './steps.ts';

/** The plan was edited under a task that is under way or committed. */
export function followEdit(change: Change, task: Task, before: TaskFacts): void {
  if (task.stale) return;
  const hasNewText = task.fingerprint !== before.fingerprint;
  if (isActive(task)) {
    if (hasNewText || (before.context !== undefined && task.context !== before.context)) followText(change, task);
  } else if (hasNewText && isBuiltFromOtherText(task)) {
    change.record(task, { kind: 'text_changed', when: 'committed' });
  }
}

/** People edit a plan while it runs, so this is no question. `texts` are the open tasks' fingerprints until now. */
export function flagEdited(change: Change, texts: ReadonlyMap<string, string>): void {
  const edited = change.run.tasks.filter(
    ({ key, stale, fingerprint }) => texts.has(key) && (stale || texts.get(key) !== fingerprint),
  );
  for (const task of edited) task.edited_under_agent = true;
  const addresses = edited.map(({ address }) => address);
  if (edited.length > 0) change.record(null, { kind: 'edited_under_agent', addresses });
}

export function isBuiltFromOtherText({ commit, built_from: text, fingerprint, stale }: Task): boolean {
  return commit !== null && text !== null && text !== fingerprint && !stale;
}

/** The implementer and the reviewers have to go by the same text. */
function followText(change: Change, task: ActiveTask): void {
  const { work } = task;
  const { step } = work;
  if (task.phase === 'planned' || step.kind === 'discard') return;
  work.has_new_text = true;
  const visit = visitOf(work);
  if (step.kind === 'agent' && step.role === 'implementer' && !visit) {
    change.record(task, { kind: 'text_changed', when: 'implementing' });
    return;
  }
  // A commit that is being made is allowed to land, and so is one on the person's own word.
  if (step.kind === 'commit' || work.standing === 'overridden') return;
  change.record(task, { kind: 'text_changed', when: work.reviews.length > 0 ? 'reviewed' : 'implemented' });
  // An earlier approval would narrow the next review to the files that have changed since.
  work.reviews = work.reviews.filter(({ approved }) => !approved);
  reopenReviews(task);
  if (visit) visit.is_outdated = true;
  else if (step.kind === 'agent') repeatStep(change, task, { kind: 'interrupted' });
  else if (work.question?.kind === 'task_gate') proceed(change, task);
}
