import { type Commit, readCommits } from '../../system/git/commits/log.ts';
import { findTaskCommits, taskLabel, trailerValues } from '../../system/git/commits/trailers.ts';
import { ancestorsOf, tasksOf } from '../../workflow/delivery/deliveries.ts';
import { baseOf } from '../../workflow/queries.ts';
import type { Delivery } from '../../workflow/state.ts';
import { lacksCommit } from '../branches/lost-commit.ts';
import type { RunWorktree } from '../loop/op.ts';
import { readPullRequest } from './forge.ts';
import { mergeCommits, onConflict } from './merge-commits.ts';
import { pushedTip, type Trunk } from './remote.ts';

// Tells a branch's own commits from what it stands on. A rebase or a merge by anyone may have changed that.

export interface OwnWork {
  tip: string;
  base: string;
  /** Oldest first. They are in neither the trunk nor a delivery below. */
  commits: Commit[];
}

export async function ownWorkOf(op: RunWorktree, tip: string, trunk: Trunk): Promise<OwnWork> {
  const git = op.worktree.checkout;
  const known = baseOf(op.run, op.delivery).commit;
  const beyond = async (more: readonly string[]) =>
    readCommits(git, { tip, not: await commitsBelow(op, tip, trunk, more) });
  let commits = await beyond([]);
  // Somebody's commit may have come from the branch below, of which only the remote knows.
  const isStranger = (commit: Commit) => !isMerge(commit) && trailerValues(commit.message, 'Task').length === 0;
  if (op.delivery.stacked_on.length > 0 && commits.some(isStranger)) commits = await beyond(await pushedBelow(op));
  if (commits.length === 0) return { tip, base: tip, commits };
  const own = new Set(commits.map(({ commit }) => commit));
  const edges = new Set(commits.flatMap(parentsOfCommit).filter((parent) => !own.has(parent)));
  for (const edge of edges) {
    let isNewest = true;
    for (const other of edges) isNewest &&= await git.isAncestor(other, edge);
    if (isNewest) return { tip, base: edge, commits };
  }
  const [first = known] = edges;
  return { tip, base: (await git.isAncestor(known, tip)) ? known : first, commits };
}

/** Where the branches below stand on the remote, or stood when they were merged. */
async function pushedBelow(op: RunWorktree): Promise<string[]> {
  const heads: string[] = [];
  for (const parent of op.run.deliveries.filter(({ id, pushed }) => pushed && op.delivery.stacked_on.includes(id))) {
    const now = await pushedTip(op, parent.branch);
    const pr = await readPullRequest(op, parent);
    const head = pr?.state === 'merged' ? pr.headCommit : now;
    if (head) heads.push(head);
  }
  return heads;
}

async function commitsBelow(op: RunWorktree, tip: string, trunk: Trunk, more: readonly string[]): Promise<string[]> {
  const { run, delivery } = op;
  const git = op.worktree.checkout;
  const known = baseOf(run, delivery).commit;
  const ancestors = ancestorsOf(run, delivery);
  const below = run.deliveries.filter((other) => ancestors.includes(other) || delivery.stacked_on.includes(other.id));
  const labelsOf = (one: Delivery) => tasksOf(run, one).map((task) => taskLabel({ ...task, plan: run.name }));
  const [own, theirs] = [labelsOf(delivery), below.flatMap(labelsOf)];
  const marked = await findTaskCommits(git, known, tip);
  const first = marked.findLast(({ label }) => own.includes(label))?.commit;
  // The forge may have rebased the branch below as well, and only the trailers then show where that ends.
  const rebased = first && (await findTaskCommits(git, known, first)).find(({ label }) => theirs.includes(label));
  const heads = [
    trunk.commit,
    ...(trunk.dropped?.tips ?? []),
    ...below.flatMap((other) => [other.tip, other.pushed]),
    rebased ? rebased.commit : null,
    ...more,
  ];
  const found = [known];
  for (const head of new Set(heads)) {
    if (!head || (await lacksCommit(git, head))) continue;
    // A task's commit stays the branch's own, even if another branch has it too.
    if (!first || !(await git.isAncestor(first, head))) found.push(head);
  }
  return found;
}

export function isMerge(commit: Commit): boolean {
  return parentsOfCommit(commit).length > 1;
}

/** Whether git makes the same merge by itself, so that the commit holds nobody's work. */
export async function resolvedNothing(op: RunWorktree, merge: Commit): Promise<boolean> {
  const [first, second, ...more] = parentsOfCommit(merge);
  if (!first || !second || more.length > 0) return false;
  const again = await mergeCommits(op, first, second, 'Merge again').catch(onConflict(() => null));
  return again !== null && (await op.worktree.checkout.treeOf(again)) === merge.tree;
}

/** The commits less the merges. Null if one of those holds work of its own. */
export async function withoutMerges(op: RunWorktree, commits: readonly Commit[]): Promise<Commit[] | null> {
  for (const merge of commits.filter(isMerge)) if (!(await resolvedNothing(op, merge))) return null;
  return commits.filter((commit) => !isMerge(commit));
}

/** The keys of the tasks that made these commits, one each. Null if any commit is no task's. */
export function tasksBehind({ run, delivery }: RunWorktree, commits: readonly Commit[]): string[] | null {
  const built = tasksOf(run, delivery).filter((task) => task.commit);
  const byLabel = new Map(built.map((task) => [taskLabel({ ...task, plan: run.name }), task.key]));
  const keys = commits.flatMap(({ message }) => {
    const [label = '', ...others] = trailerValues(message, 'Task');
    return (others.length === 0 && byLabel.get(label)) || [];
  });
  return new Set(keys).size === commits.length ? keys : null;
}

function parentsOfCommit({ parents }: Commit): string[] {
  return parents.split(' ').filter(Boolean);
}
