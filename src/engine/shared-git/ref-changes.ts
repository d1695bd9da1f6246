import { describeCommits } from '../../system/git/commits/log.ts';
import type { Git } from '../../system/git/git.ts';
import { moveBranch } from '../../system/git/refs/refs.ts';
import { saveCommit } from '../../system/git/refs/saved.ts';
import { branchOfStash, isUnreachable, type Refs, readReflog } from '../../system/git/refs/shared-refs.ts';
import { oneLine } from '../../text/printable.ts';
import { clip, indent, shortId } from '../../text/words.ts';
import type { GitChange, Run } from '../../workflow/state.ts';

/** What became of the stash, the person's refs and the deliveries' branches while an agent or a check was at work. */

export interface RefComparison {
  git: Git;
  before: Refs;
  after: Refs;
  /** The unfinished runs of the repository, and the one under whose name work is saved. */
  runs: readonly Run[];
  runId: string;
  /** KLIQUE_HOME, and the worktrees in it where somebody was at work. */
  home: string;
  worktrees: readonly string[];
  tell(text: string, isWarning: boolean): void;
}

const WHILE = 'While an agent or a check was at work';
const MAX_REFLOG = 200;

type StashEntry = Refs['stash'][number];

export function isPersons(entry: StashEntry, runs: readonly Run[]): boolean {
  return !isBackup(entry) && !isInUse(runs, branchOfStash(entry.title) ?? '');
}

/** lint-staged keeps one for as long as a commit's hook runs. */
function isBackup({ subject }: StashEntry): boolean {
  return subject.includes('lint-staged');
}

/** Returns the commits of the person's entries that have gone. */
export async function saveStash(comparison: RefComparison): Promise<string[]> {
  const { before, after, tell } = comparison;
  const { runs } = comparison;
  const onlyIn = (one: Refs, other: Refs) =>
    one.stash.filter(({ commit }) => !other.stash.some((entry) => entry.commit === commit));
  for (const { subject } of onlyIn(after, before).filter((entry) => !isBackup(entry) && !isPersons(entry, runs)))
    tell(`An agent has put "${clip(oneLine(subject), 80)}" in the stash, which all worktrees share.`, true);
  const taken = onlyIn(before, after).filter((entry) => isPersons(entry, runs));
  for (const { commit, subject } of taken) {
    const name = `"${clip(oneLine(subject), 80)}"`;
    await save(comparison, commit, `Your stash entry ${name}`);
    tell(
      `${WHILE}, ${name} left your stash. It is saved. If that was not you: git stash store ${shortId(commit)}`,
      true,
    );
  }
  return taken.map(({ commit }) => commit);
}

/** klique cannot tell an agent's doing from the person's own, so it only saves and tells. */
export async function saveRefs(comparison: RefComparison): Promise<void> {
  const { git, before, after, home, tell } = comparison;
  for (const [ref, { object, worktree }] of Object.entries(before.refs)) {
    const now = after.refs[ref];
    const name = ref.replace(/^refs\/\w+\//, '');
    if (now?.object === object || isInUse(comparison.runs, name) || worktree.startsWith(`${home}/instances/`)) continue;
    const isInCheckout = [worktree, now?.worktree].some((path) => path && !path.startsWith(`${home}/`));
    const what = `${WHILE}, your ${ref.startsWith('refs/tags/') ? 'tag' : 'branch'} ${name} ${now ? `moved to ${shortId(now.object)}` : 'was deleted'}. It was at ${shortId(object)}`;
    if (await isUnreachable(git, object)) {
      const id = await save(
        comparison,
        `${object}^{commit}`,
        `${name} as it was before it ${now ? 'moved' : 'was deleted'}`,
      );
      tell(`${what}. If that was not you: klique recover ${id}`, !isInCheckout);
    } else if (
      !now ||
      !(await git.isAncestor(object, now.object)) ||
      (!isInCheckout && (await isByAgent(comparison, now.object)))
    ) {
      tell(`${what}.`, now !== undefined && !isInCheckout);
    }
  }
}

/** An agent's commit on a delivery's branch is undone at once. Of any other move, only the person knows who made it. */
export async function deliveryMoves(comparison: RefComparison, run: Run): Promise<GitChange[]> {
  const { git, before, after } = comparison;
  const moves: GitChange[] = [];
  for (const { id, branch, tip } of run.deliveries) {
    const ref = `refs/heads/${branch}`;
    const [old, now] = [before, after].map(({ refs }) => refs[ref]?.object);
    // A task that works on the branch itself folds its commits in.
    const hasTask = run.tasks.some(({ delivery, work }) => delivery === id && work && !work.slot);
    if (!tip || !old || !now || now === old || now === tip || hasTask) continue;
    const [move] = await readReflog(git, ref, 1);
    if (!move || move.subject.startsWith('klique')) continue;
    const list = await describeCommits(git, { tip: now, not: [old] }, 5);
    const text = `${branch} has moved to ${shortId(now)}. What it gains is pushed as your own work, unreviewed.\n${indent(list)}`;
    const isAgents = list !== '' && (await isByAgent(comparison, now));
    moves.push({ kind: 'branch', place: ref, name: '', before: old, after: now, text, is_declined: isAgents });
  }
  return moves;
}

/** Returns what to tell the person. */
export async function restoreBranch(git: Git, runId: string, { place, before, after }: GitChange): Promise<string> {
  const branch = place.replace('refs/heads/', '');
  const id = after && (await save({ git, runId }, after, `${branch} as it was moved while an agent was at work`));
  await moveBranch(git, branch, before ?? '', after, 'klique: back to the last task');
  return `klique has put ${branch} back, as it had been moved to work that nobody reviewed.${id ? ` To get that: klique recover ${id}` : ''}`;
}

/** Whether HEAD has been at this commit in a worktree where somebody was at work. */
async function isByAgent({ git, worktrees }: RefComparison, commit: string): Promise<boolean> {
  for (const worktree of worktrees)
    if ((await readReflog(git.at(worktree), 'HEAD', MAX_REFLOG)).some((entry) => entry.commit === commit)) return true;
  return false;
}

/** A branch that klique itself moves: an unfinished delivery's, a slot's, a trial's or a review's. */
function isInUse(runs: readonly Run[], branch: string): boolean {
  const isDelivery = runs.some(({ deliveries }) => deliveries.some((one) => one.branch === branch));
  return isDelivery || /^klique\/(?:task-.*-[0-9a-f]{8}-\d+|(?:trial|review)-[0-9a-f]{8})$/.test(branch);
}

function save({ git, runId }: Pick<RefComparison, 'git' | 'runId'>, commit: string, reason: string) {
  return saveCommit(git, `${runId}/shared`, reason, commit);
}
