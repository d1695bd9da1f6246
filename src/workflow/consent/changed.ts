import { type Change, update } from '../change.ts';
import type { Action } from '../events.ts';
import { reconcile } from '../run/reconcile.ts';
import type { Asking, GitChange, Run, State } from '../state.ts';
import { agreeTo, commandsOfRun, unapproved } from './commands.ts';

/** The `changed` question: the plan, the config or the repository is no longer as the person agreed to. */

export function changedQuestion(run: Run): Asking | null {
  const edits = undecided(run.withheld).map(({ text }) => text);
  const inGit = undecided(run.git_changes).map(({ text }) => text);
  if (edits.length + inGit.length === 0) return null;
  return { kind: 'changed', edits, in_git: inGit, commands: unapproved(run, commandsOfRun(run)) };
}

export function declineChanges(run: Run): void {
  for (const one of [...run.withheld, ...run.git_changes]) one.is_declined = true;
  update(run, { question: null, offered: null });
}

export function acceptChanges(change: Change): void {
  const { run } = change;
  const { offered } = run;
  run.question = null;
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
