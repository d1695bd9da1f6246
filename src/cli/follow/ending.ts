import { existsSync } from 'node:fs';
import {
  alertsOf,
  type Gain,
  gainText,
  isRunningOrQueued,
  type QuestionView,
  type RunView,
  type TaskView,
} from '../../client/views/index.ts';
import { client } from '../../startup/local-client.ts';
import { count, indent } from '../../text/words.ts';
import { plain, print, yellow } from '../output.ts';
import { backgroundHint, describePullRequest, queueHint, renderAlerts, resumeHint } from '../render.ts';
import { printVerdict, reviewExitCode } from '../verdict.ts';

const MAX_ALERTS = 10;

/** The exit code of what is being followed, or null while it goes on. */
export type Ending = (view: RunView, questions: readonly QuestionView[]) => number | null;

export const EXIT_QUESTION = 3;

/** Of several runs, one that waits for the person counts before one that has failed. */
export function exitCodeOfAll(codes: readonly number[]): number {
  return [EXIT_QUESTION, 1].find((code) => codes.includes(code)) ?? 0;
}

export function runExitCode(view: RunView): number | null {
  if (view.queued?.is_held) return EXIT_QUESTION;
  if (isRunningOrQueued(view) || view.busy) return null;
  if (view.review) return view.review.verdict?.passed ? 0 : 1;
  const isAskedFor = ({ address, delivery }: TaskView) =>
    (view.only ?? address) === address && (view.only_pr?.split(',').includes(delivery) ?? true);
  const hasSkipped = view.tasks.some((task) => task.skipped && !task.stale && isAskedFor(task));
  return view.mode === 'finished' && !hasSkipped ? 0 : 1;
}

/** `klique sync` and `klique fix` end while the run may go on. */
export function syncOrFixExitCode(view: RunView): number | null {
  if (view.errand === 'under_way') return view.mode === 'running' || view.busy ? null : 1;
  return view.errand === 'done' ? 0 : 1;
}

/** `klique queue add` ends once the person has answered the start question. */
export function queueExitCode(view: RunView, questions: readonly QuestionView[]): number | null {
  if (view.mode === 'stopped') return 1;
  return questions.some(({ kind }) => kind === 'start' || kind === 'changed') ? null : 0;
}

export function watchExitCode(view: RunView): number | null {
  if (view.watching) return view.mode === 'running' || view.busy ? null : 1;
  return view.errand === 'dropped' ? 1 : 0;
}

export async function printEnding(plan: string, view: RunView): Promise<void> {
  // The figure is that of the plan, so it is no news after `klique sync` or `klique fix`.
  if (view.mode === 'finished') printResults(view, view.errand ? null : await gainSoFar(plan, view));
  else if (view.mode === 'queued') print(queueHint(view));
  else if (!view.withdrawn) print(view.mode === 'running' ? backgroundHint(view.path, view) : resumeHint(view));
}

/** Prints the verdict of a run of `klique review`, and gives its exit code. Null when there is no verdict. */
export async function printIfReviewed(plan: string, view: RunView, json: boolean): Promise<number | null> {
  const review = view.review?.verdict && (await client.reviewOfPlan(plan));
  if (!review) return null;
  printVerdict(review, json);
  return reviewExitCode(review);
}

export async function gainSoFar(plan: string, view: RunView): Promise<Gain | null> {
  return view.has_slots ? await client.gain(plan) : null;
}

function printResults(view: RunView, gain: Gain | null): void {
  if (gain) print(plain(`${gainText(gain)}.`));
  for (const delivery of view.deliveries) {
    const { id, label, branch, worktree, state, checks_deferred: isDeferred } = delivery;
    if (state === 'open') print(plain(`${label}: ${describePullRequest(delivery)}`));
    if (state === 'open' || state === 'merged') continue;
    // Once the person has removed the worktree, where the work is has become their business.
    if (
      !(existsSync(worktree) || view.has_slots || view.far?.notes.length === 0) ||
      !view.tasks.some((task) => task.delivery === id && task.commit)
    )
      continue;
    print(plain(`The work is on the branch ${branch}${existsSync(worktree) ? `, checked out in ${worktree}` : '.'}`));
    if (isDeferred) print(yellow(`The project's checks were deferred, and still fail on ${branch}.`));
  }
  const steps = view.tasks.flatMap((task) => task.unverified.map((step) => `  [ ] Task ${task.address}: ${step}`));
  if (steps.length > 0) print(plain(`Left for you to verify:\n${steps.join('\n')}`));
  // These come last, since the last lines are the ones that get read.
  const alerts = alertsOf(view);
  if (alerts.length === 0) return;
  const heading = `Take a look: the work has ${count(alerts.length, 'alert')}. klique diff ID shows a task's change.`;
  print(`${yellow(heading)}\n${indent(renderAlerts(alerts, MAX_ALERTS))}`);
}
