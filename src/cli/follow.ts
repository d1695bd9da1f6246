import { existsSync } from 'node:fs';
import type { Follower, Update } from '../api/follower.ts';
import { progressOf, type RunView } from '../api/views.ts';

import { plain, print, printJson, yellow } from './output.ts';
import { backgroundHint, howToAnswer, renderEntry, renderQuestion, resumeHint } from './render.ts';

const EXIT_QUESTION = 3;

/** The exit code of what is being followed, or null while it goes on. */
export type Ending = (view: RunView) => number | null;

/** Follows a run where nobody can be asked, as plain lines or as JSON. Returns the exit code. */
export async function followPiped(
  follower: Follower,
  { json, detach, ending }: { json: boolean; detach: boolean; ending: Ending },
) {
  const shown = new Set<string>();
  for (let isFirst = true; ; isFirst = false, await follower.changed()) {
    const update = follower.read();
    const { view, questions } = update;
    if (json) for (const entry of newsOf(update)) printJson(entry);
    else if (isFirst && update.entries.length === 0) print(plain(`${view.path}: ${progressOf(view).progress}`));
    else printNews(update);
    for (const question of questions.filter(({ id }) => !shown.has(id))) {
      shown.add(question.id);
      if (json) printJson({ event: 'question', ...question });
      else print(`\n${renderQuestion(question)}\n\n${howToAnswer(question)}`);
    }
    const code = ending(view) ?? (detach ? 0 : questions.length > 0 && !view.busy ? EXIT_QUESTION : null);
    if (code === null) continue;
    if (json) printJson({ event: 'end', mode: view.mode, exit_code: code });
    else printEnding(view);
    return code;
  }
}

/** Questions are shown whole, and only while they are open. */
function newsOf({ entries }: Pick<Update, 'entries'>) {
  return entries.filter(({ event }) => event !== 'question');
}

export function printNews(update: Pick<Update, 'entries'>): void {
  for (const entry of newsOf(update)) print(renderEntry(entry));
}

/** Null while the run goes on. */
export function exitCodeOf(view: RunView): number | null {
  if (view.mode === 'running' || view.busy) return null;
  const hasSkipped = view.tasks.some(
    (task) =>
      task.skipped &&
      !task.stale &&
      (view.only ?? task.address) === task.address &&
      (view.only_pr ?? task.delivery) === task.delivery,
  );
  return view.mode === 'finished' && !hasSkipped ? 0 : 1;
}

/** For `klique sync` and `klique fix`, which end while the run may go on. */
export function exitCodeOfErrand(view: RunView): number | null {
  if (view.errand === 'under_way') return view.mode === 'running' || view.busy ? null : 1;
  return view.errand === 'done' ? 0 : 1;
}

export function printEnding(view: RunView): void {
  if (view.mode === 'running') {
    print(backgroundHint(view.path));
  } else if (view.mode !== 'finished') {
    print(resumeHint(view));
  }
  if (view.mode !== 'finished') return;
  for (const { id, label, branch, worktree, state, pr_url: url, checks_deferred: isDeferred } of view.deliveries) {
    if (state === 'open') print(plain(`${label}: ${url ?? 'its pull request is open'}`));
    if (state === 'open' || state === 'merged') continue;
    // Once the person has removed the worktree, where the work is has become their business.
    if (!(existsSync(worktree) || view.has_slots) || !view.tasks.some((task) => task.delivery === id && task.commit))
      continue;
    print(plain(`The work is on the branch ${branch}${existsSync(worktree) ? `, checked out in ${worktree}` : '.'}`));
    if (isDeferred) print(yellow(`The project's checks were deferred, and still fail on ${branch}.`));
  }
  const steps = view.tasks.flatMap((task) => task.unverified.map((step) => `  [ ] Task ${task.address}: ${step}`));
  if (steps.length > 0) print(plain(`Left for you to verify:\n${steps.join('\n')}`));
}
