import { keptEvidence } from '../../store/evidence.ts';
import { linesChanged } from '../../system/git/diff/diff.ts';
import { pinObjects, pinTree, saveWork } from '../../system/git/refs/saved.ts';
import { beforeReplay, droppedEdits } from '../../system/git/trees/dropped-edits.ts';
import { withoutNewlyIgnored } from '../../system/git/trees/newly-ignored.ts';
import { withConflictMarkers } from '../../system/git/trees/objects.ts';
import { someOf } from '../../text/words.ts';
import type { Result } from '../../workflow/events.ts';
import { nameOf } from '../../workflow/queries.ts';
import { baseOfTask, type TaskOp, taskTag } from '../loop/op.ts';
import { applyChange, makeBase } from './base.ts';
import { checkedTree } from './landing.ts';
import { openWorkspace } from './open-workspace.ts';
import { takeOffBranch } from './slot.ts';

/**
 * Works out the task's change on a newer base. It only makes objects: the next op to open the worktree puts the result
 * there. So a crash or a stop leaves either the old work or the new, and never a mixture.
 */
export async function replay(op: TaskOp): Promise<Result> {
  const { run, task } = op;
  const { carried, work } = task;
  const workspace = await openWorkspace(op);
  const { git } = workspace;
  if (work.slot) await takeOffBranch(op);
  const { tree: from } = await workspace.settle(baseOfTask(op), true);
  const on = work.step.kind === 'replay' ? work.step.on : [];
  const base = await makeBase(op, git, (!carried && op.delivery.tip) || baseOfTask(op), on);
  if (typeof base !== 'string') return base;
  const oldBase = carried ? await git.idOf(`${carried.commit}^`) : baseOfTask(op);
  const oldTree = carried ? await checkedTree(op, git, carried.commit) : from;
  const newFiles = await git.treeOf(base);
  // The state is about to name these, and no branch has them until the next op.
  await pinObjects(git, taskTag(op), [base, from, oldTree, work.snapshot?.tree]);
  const result = {
    kind: 'replayed',
    base,
    from,
    reviews: carried && keptEvidence(op.home, run, task).reviews,
  } as const;
  // What the last replay dropped or marked is still owed, unless the person has let the task through as it is.
  const last = work.standing === 'open' ? work.replayed : null;
  const dropped = await droppedEdits(git, baseOfTask(op), last, from);
  const owed = [...dropped, ...(await withConflictMarkers(git, from, last?.conflicts ?? []))];
  if ((await git.treeOf(oldBase)) === newFiles) return { ...result, tree: oldTree, outcome: 'same', conflicts: owed };

  const merged = await applyChange(op, git, { base: oldBase, tree: oldTree }, { base, tree: newFiles });
  const { conflicts } = merged;
  // What has been committed stays, as it does when git rebases.
  const { tree, ignored } = carried
    ? { tree: merged.tree, ignored: [] }
    : await withoutNewlyIgnored(git, base, oldTree, merged.tree);
  if (ignored.length > 0)
    workspace.note(`its new base has git ignore ${someOf(ignored, 3)}, which its commit will therefore not hold.`);
  const [before, after] = await Promise.all([
    linesChanged(git, oldBase, oldTree),
    linesChanged(git, base, tree),
    pinTree(git, taskTag(op), tree),
  ]);
  if (conflicts.length > 0 && dropped.length === 0) await pinTree(git, beforeReplay(taskTag(op)), oldTree);
  // What was folded out of a commit is in its new base, and its files are the ones that were reviewed.
  const isClean = conflicts.length === 0 && (before === after || (carried?.fold === 'source' && tree === oldTree));
  if (!isClean && !carried) {
    const reason = `${nameOf(task)} — its work before it was replayed`;
    await saveWork(git, { name: `${run.id}/${task.key}-replay`, reason, tree: oldTree, parents: [oldBase] });
  }
  const all = [...new Set([...conflicts, ...owed])];
  const isEmpty = tree === newFiles && all.length === 0;
  return { ...result, tree, outcome: isClean ? 'clean' : 'changed', conflicts: all, isEmpty };
}
