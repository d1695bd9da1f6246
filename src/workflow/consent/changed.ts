import { bullets, indent } from '../../text/words.ts';
import type { Asking, Change } from '../change.ts';
import type { Action } from '../events.ts';
import { asking } from '../questions/questions.ts';
import { reconcile } from '../run/reconcile.ts';
import type { GitChange, Run, State } from '../state.ts';
import { agreeTo, commandsOfRun, unapproved } from './commands.ts';

/** The `changed` question: the plan, the config or the repository is no longer as the person agreed to. */

export function changedQuestion(run: Run): Asking | null {
  const edits = undecided(run.withheld).map(({ text }) => text);
  const inGit = undecided(run.git_changes).map(({ text }) => text);
  if (edits.length + inGit.length === 0) return null;
  const commands = unapproved(run, commandsOfRun(run));
  return asking(
    'changed',
    'Something that you agreed to has changed. Is this what you want?',
    edits.length > 0 && `In the plan or the config, and not in force yet:\n${bullets(edits)}`,
    inGit.length > 0 && `In the repository, perhaps by an agent or a check:\n${bullets(inGit)}`,
    inGit.length > 0 &&
      'Nothing is checked, committed or pushed until you answer. With "no", klique puts back what it can.',
    commands.length > 0 && `With "yes", klique would also run:\n${indent(commands.join('\n'))}`,
  );
}

export function answerChanged(change: Change, isYes: boolean): void {
  const { run } = change;
  const { offered } = run;
  run.question = null;
  if (!isYes) {
    for (const one of [...run.withheld, ...run.git_changes]) one.is_declined = true;
    run.offered = null;
    return;
  }
  agreeTo(run, [...commandsOfRun(run), ...undecided(run.withheld).flatMap(({ commands }) => commands)]);
  run.git_changes = run.git_changes.filter(({ is_declined: isDeclined }) => isDeclined);
  if (offered) reconcile(change, offered, 'edits');
}

export function takeGitChanges({ run }: Change, { changes, urls }: Action & { type: 'git_changed' }): void {
  if (urls) run.remotes.urls = urls;
  for (const change of changes) {
    const earlier = run.git_changes.find((other) => isSameSetting(other, change));
    const before = earlier ? earlier.before : change.before;
    run.git_changes = run.git_changes.filter((other) => other !== earlier);
    if (before !== change.after) run.git_changes.push({ ...change, before });
  }
}

/** A new run does not commit under settings that another run of its checkout has yet to get an answer on. */
export function unsettledIn({ plans }: State, repo: string): GitChange[] {
  const all = Object.values(plans).flatMap((run) =>
    run.git_changes.filter(
      ({ kind, place }) => run.repo === repo && kind !== 'branch' && !place.startsWith(`${run.worktrees}/`),
    ),
  );
  return all.filter((change, index) => all.findIndex((other) => isSameSetting(other, change)) === index);
}

export function isSameSetting(one: Pick<GitChange, 'place' | 'name'>, other: typeof one): boolean {
  return one.place === other.place && one.name === other.name;
}

function undecided<T extends { is_declined: boolean }>(all: readonly T[]): T[] {
  return all.filter(({ is_declined: isDeclined }) => !isDeclined);
}
