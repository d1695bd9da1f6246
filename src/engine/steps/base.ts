import { commitTree } from '../../system/git/commits/create.ts';
import { mergeTrees, pickIntoTree } from '../../system/git/commits/merge.ts';
import type { Git } from '../../system/git/git.ts';
import type { ResultOf } from '../../workflow/events.ts';
import type { ParentWork } from '../../workflow/state.ts';
import { uncommitted } from '../../workflow/task/replays.ts';
import { withScratch } from '../../worktree/create.ts';
import type { TaskOp } from '../loop/op.ts';

export type Clash = ResultOf<'clashed'>;
type Files = Pick<ParentWork, 'base' | 'tree'>;

/** A commit that has the branch's tip, and on it the work of each of these tasks. It only makes objects. */
export async function makeBase(op: TaskOp, git: Git, tip: string, on: readonly ParentWork[]): Promise<string | Clash> {
  const parents = uncommitted(op.run, on);
  const [first] = parents;
  if (!first) return tip;
  // Under look-ahead the parent's own base has the work of those under it.
  const base = first.joins_tip ? tip : first.base;
  let tree = await git.treeOf(base);
  for (const work of parents) {
    const merged = await applyChange(op, git, work, { base, tree });
    if (merged.conflicts.length > 0) return { kind: 'clashed', work };
    tree = merged.tree;
  }
  return commitUnreviewed(git, { base, tree });
}

/** What becomes of the files `onto` when they get the change from the base of `change` to its tree. */
export async function applyChange(op: TaskOp, git: Git, change: Files, onto: Files) {
  if ((await git.treeOf(change.base)) === onto.tree) return { tree: change.tree, conflicts: [] };
  const commit = await commitUnreviewed(git, change);
  return (
    (await mergeTrees(git, commit, onto.tree)) ??
    withScratch(op.worktree, await commitUnreviewed(git, onto), (scratch) => pickIntoTree(scratch, commit))
  );
}

/** It has no trailer, so it can never pass for a finished task. */
function commitUnreviewed(git: Git, { base, tree }: Files): Promise<string> {
  return commitTree(git, tree, [base], 'The work of tasks that are not committed yet');
}
