import { existsSync } from 'node:fs';
import { KliqueError } from '../../errors.ts';
import { droppedFrom } from '../../system/git/commits/dropped.ts';
import { listCommits } from '../../system/git/commits/log.ts';
import { saveCommit } from '../../system/git/refs/saved.ts';
import { shellJoin } from '../../text/shell-quote.ts';
import { ancestorsOf, isUnmerged, remotesOf } from '../../workflow/delivery/deliveries.ts';
import { mayReplay } from '../../workflow/delivery/replaying.ts';
import type { StackConflict } from '../../workflow/events.ts';
import type { Run } from '../../workflow/state.ts';
import { describeDropped } from '../branches/base-remarks.ts';
import { type Op, taskTag } from '../loop/op.ts';
import { Conflict, pickCommits } from './merge-commits.ts';
import { type OwnWork, tasksBehind, withoutMerges } from './own-work.ts';
import { standsOnMergedRun, type Trunk } from './remote.ts';
import { liveParents, stackBase, tipOf } from './stack.ts';

// Whether a branch has to go on another base, and the commits that it then has. No branch moves here.

interface Move {
  base: Run['base'];
  stacked_on: string[];
  /** False when its commits can stay as they are. */
  rewrites: boolean;
}

/**
 * Null when the branch stands on its parents as they are. A trunk that has moved on is no reason to rewrite it,
 * unless it `follows` its base.
 */
export async function plannedMove(op: Op, work: OwnWork, trunk: Trunk, follows: boolean): Promise<Move | null> {
  const git = op.worktree.checkout;
  const parents = liveParents(op);
  const ids = parents.map(({ id }) => id);
  const lacksSome = await lacksParent(op, work.tip);
  const dropped = await droppedFrom(git, trunk.dropped, work.base);
  const hasSameParents = ids.join() === op.delivery.stacked_on.join() && !standsOnMergedRun(op, trunk);
  if (!follows && !lacksSome && dropped.length === 0 && hasSameParents) return null;

  const base = await stackBase(op, parents, trunk);
  if (dropped.length > 0 && (await droppedFrom(git, trunk.dropped, base.commit)).length === 0) {
    op.warn(describeDropped(`${remotesOf(op.run)?.pr}/${trunk.name}`, op.delivery.branch, dropped));
    return { base, stacked_on: ids, rewrites: true };
  }
  // A section that no longer blocks it would otherwise go out in its pull request.
  const carriesOther = hasDroppedParent(op) && (await git.isAncestor(work.base, work.tip));
  if (!carriesOther && (await git.isAncestor(base.commit, work.tip))) return { base, stacked_on: ids, rewrites: false };
  // After a true merge, what it stands on is in the trunk as it is.
  const holds = !follows && !lacksSome && (await git.isAncestor(work.base, base.commit));
  return { base: holds ? { ...base, commit: work.base } : base, stacked_on: ids, rewrites: !holds };
}

export async function lacksParent(op: Op, tip: string): Promise<boolean> {
  for (const parent of liveParents(op)) {
    if (!(await op.worktree.checkout.isAncestor(await tipOf(op, parent), tip))) return true;
  }
  return false;
}

function hasDroppedParent({ run, delivery }: Op): boolean {
  const below = ancestorsOf(run, delivery);
  return run.deliveries.some(
    (other) => delivery.stacked_on.includes(other.id) && isUnmerged(other) && !below.includes(other),
  );
}

/** The last of the commits on the new base, or a conflict that the tasks' implementers are to settle. */
export async function restack(op: Op, work: OwnWork, onto: Run['base']): Promise<string | StackConflict> {
  const { branch } = op.delivery;
  const git = op.worktree.checkout;
  const byHand = (cause: string) => {
    const argv = existsSync(op.worktree.path)
      ? ['-C', op.worktree.path, 'rebase', '--onto', onto.commit, work.base]
      : ['rebase', '--onto', onto.commit, work.base, branch];
    const cure = `Nothing has been changed. Rebase it yourself, then retry:\n    ${shellJoin(['git', ...argv])}`;
    return new KliqueError(cause, cure, 1);
  };
  const lacking = new Set(await listCommits(git, { tip: work.tip, not: [onto.commit] }));
  const commits = await withoutMerges(
    op,
    work.commits.filter(({ commit }) => lacking.has(commit)),
  );
  if (!commits) throw byHand(`${branch} has a merge commit, whose resolutions a restack on ${onto.name} would lose.`);
  let tip: string;
  try {
    tip = await pickCommits(
      op.worktree,
      commits.map(({ commit }) => commit),
      onto.commit,
    );
  } catch (error) {
    if (!(error instanceof Conflict)) throw error;
    const keys = mayReplay(op.run, op.delivery) && tasksBehind(op, commits);
    if (keys) return { base: onto.name, paths: [...error.paths], keys };
    throw byHand(`${branch} conflicts with ${onto.name} in ${error.message}.`);
  }
  if (work.commits.length === 0) return tip;
  const reason = `${branch} before it was restacked on ${onto.name}`;
  const saved = await saveCommit(git, taskTag(op), reason, work.tip);
  op.note(`${branch} is saved as it was before this restack. To get it back: klique recover ${saved}`);
  return tip;
}
