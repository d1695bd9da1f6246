import { KliqueError } from '../../errors.ts';
import { shellJoin, shellQuote } from '../../text/shell-quote.ts';
import { type Change, update } from '../change.ts';
import type { Action } from '../events.ts';
import type { ActiveTask, GivenWork, Reviewer, ReviewOfWork, Run, Task, Verdict } from '../state.ts';
import { reviewersOf } from './roles.ts';

// A run of `klique review` has one task, whose work is given. The task ends where any other would go to an implementer,
// a gate or a commit.

/** Nobody can waive, skip or mend anything in a review, so its verdict is only ever what the checks and reviewers said. */
export function requireFitForReview({ review, name }: Run, action: Action): void {
  if (!review) return;
  if (['sync_requested', 'fix_requested', 'watch_requested'].includes(action.type))
    throw new KliqueError(
      `${name} is a review, which has no pull request.`,
      'Name the plan that you mean with --plan.',
    );
  if (action.type !== 'moved' || (action.move === 'retry' && !review.verdict)) return;
  const cure = review.verdict ? reviewAgain(review) : `To end it without a pass: klique stop ${shellQuote(name)}`;
  throw new KliqueError(`${name} is a review, in which nothing is built, skipped or waived.`, cure);
}

export function reviewAgain(work: GivenWork): string {
  return `To review the work as it is now: ${reviewCommand(work)}`;
}

export function reviewCommand({ of }: GivenWork, ...flags: string[]): string {
  return shellJoin(['klique', 'review', ...flags, ...(of.name.startsWith('-') ? ['--'] : []), of.name]);
}

/** The reviewers would pass a credential on to their model. */
export function mayBeRead({ alerts, work }: ActiveTask): boolean {
  return !work.feedback && !alerts.some(({ kind, level }) => kind === 'secret' && level !== 'show');
}

/** The task's reviewers who have neither reported nor failed to. */
export function unasked(run: Run, review: ReviewOfWork, task: ActiveTask): Reviewer[] {
  const asked = [...task.work.reviews, ...review.unheard].map(({ by }) => by);
  return reviewersOf(run, task).filter((by) => !asked.includes(by));
}

/** Gives the verdict, unless there is one. */
export function concludeReview(change: Change, review: ReviewOfWork, task: ActiveTask, isCutShort: boolean): void {
  if (review.verdict) return;
  const { snapshot, checks, reviews, feedback } = task.work;
  const facts: Omit<Verdict, 'passed'> = {
    is_cut_short: isCutShort,
    is_altered: [...(snapshot ? [snapshot] : []), ...reviews].some(({ tree }) => tree !== review.tree),
    checks: [...checks],
    obstacles: feedback?.kind === 'obstacles' ? feedback.problems.filter((one) => typeof one === 'string') : [],
    alerts: [...task.alerts],
    reviews: [...reviews],
    unasked: unasked(change.run, review, task),
  };
  review.verdict = { ...facts, passed: faultsOf(review, facts).length === 0 };
  change.record(task, { kind: 'judged', passed: review.verdict.passed });
}

export type Fault = keyof ReturnType<typeof countFaults>;

/** All that keeps the work from passing, each with how often it occurs. */
export function faultsOf(review: ReviewOfWork, verdict: Omit<Verdict, 'passed'>): [Fault, number][] {
  return (Object.entries(countFaults(review, verdict)) as [Fault, number][]).filter(([, amount]) => amount > 0);
}

function countFaults({ unformatted, unheard }: ReviewOfWork, verdict: Omit<Verdict, 'passed'>) {
  const { checks, reviews, alerts, obstacles } = verdict;
  const due = checks.length + obstacles.length + reviews.length + unheard.length + verdict.unasked.length;
  return {
    cut_short: Number(verdict.is_cut_short),
    altered: Number(verdict.is_altered),
    obstacles: obstacles.length,
    checks: checks.filter(({ passed }) => !passed).length,
    unformatted: unformatted.length,
    alerts: alerts.filter(({ level }) => level !== 'show').length,
    refusals: reviews.filter(({ approved }) => !approved).length,
    unheard: unheard.length,
    unasked: verdict.is_cut_short ? 0 : verdict.unasked.length,
    nothing_ran: Number(due === 0 && !verdict.is_cut_short),
  };
}

/** The worktree and its branch are gone, so the run is over, even if it was paused or stopped. */
export function finishReview(change: Change, review: ReviewOfWork, task: ActiveTask): void {
  concludeReview(change, review, task, true);
  const ended: Task = task;
  update(ended, { phase: 'done', work: null, closed_by: 'verdict', marked_done: true, completed_at: change.at });
  update(change.run, { mode: 'finished', finishing: [], question: null });
  change.record(null, { kind: 'review_over' });
}
