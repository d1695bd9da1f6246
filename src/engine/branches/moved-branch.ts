import { findTaskCommits, taskLabel } from '../../system/git/commits/trailers.ts';
import { changedPaths } from '../../system/git/diff/diff.ts';
import type { Git } from '../../system/git/git.ts';
import type { Placement } from '../../workflow/events.ts';
import { isExpectingCommits } from '../../worktree/own-commits.ts';
import { outdateSetup } from '../../worktree/setup/record.ts';
import type { RunFacts, RunWorktree } from '../loop/op.ts';
import { recordOf } from './commit-record.ts';

// Tells what the person did to a delivery's branch, which klique follows, from what an agent did, which it folds in.

/** Ends an op: the task has a new base, and the workflow decides what that means for it. */
export class BranchMoved extends Error {
  constructor(
    readonly tip: string,
    readonly placements: Placement[],
  ) {
    super('The branch has moved.');
  }
}

/** A commit of the task's own files is a part of the task, whoever made it. */
export async function wasMovedByPerson(op: RunWorktree, git: Git, tip: string | null): Promise<boolean> {
  const { base, snapshot, slot } = op.task?.work ?? {};
  if (slot || !base || !tip || tip === base || isExpectingCommits(op.worktree)) return false;
  if (!snapshot || !(await git.isAncestor(base, tip))) return true;
  const [theirs, tasks] = await Promise.all([changedPaths(git, base, tip), changedPaths(git, base, snapshot.tree)]);
  return ![...theirs].some((path) => tasks.has(path));
}

/** If the branch has moved, returns the tasks whose commit is another now, is gone, or was made elsewhere. */
export async function followMove({ run, delivery }: RunFacts, git: Git, tip: string): Promise<Placement[]> {
  if (!delivery.tip || delivery.tip === tip) return [];
  outdateSetup(delivery.worktree);
  const arrived = new Map((await findTaskCommits(git, delivery.tip, tip)).map((found) => [found.label, found]));
  const isIntact = await git.isAncestor(delivery.tip, tip);
  const placements: Placement[] = [];
  for (const task of run.tasks.filter((one) => one.delivery === delivery.id && !one.work?.base)) {
    if (task.commit && (isIntact || (await git.isAncestor(task.commit, tip)))) continue;
    const found = arrived.get(taskLabel({ ...task, plan: run.name }));
    const commit = found?.commit ?? null;
    if (commit !== task.commit) placements.push({ key: task.key, commit, ...recordOf(found) });
  }
  return placements;
}
