import { existsSync } from 'node:fs';
import { KliqueError } from '../../errors.ts';
import { countCommits, listCommits } from '../../system/git/commits/log.ts';
import { saveCommit } from '../../system/git/refs/saved.ts';
import { shellJoin } from '../../text/shell-quote.ts';
import { ancestorsOf, isUnmerged, labelOf } from '../../workflow/delivery/deliveries.ts';
import type { JobResult } from '../../workflow/events.ts';
import { baseOf } from '../../workflow/queries.ts';
import type { Run } from '../../workflow/state.ts';
import { requireFree } from '../branches/claims.ts';
import { followMove } from '../branches/moved-branch.ts';
import { type Op, taskTag } from '../loop/op.ts';
import { openWorkspace } from '../steps/open-workspace.ts';
import { readPullRequest } from './forge.ts';
import { Conflict, pickCommits } from './merge-commits.ts';
import { foreignCommits, isForeign } from './push.ts';
import { pushedTip, readTrunk, type Trunk } from './remote.ts';
import { isMerged, liveParents, stackBase, targetOf, tipOf } from './stack.ts';
import { settledTip } from './tip.ts';

/** Notices that a delivery is merged, or else puts its branch on what it should stand on now. It pushes nothing. */
export async function sync(op: Op): Promise<JobResult> {
  const { run, delivery } = op;
  const git = op.worktree.checkout;
  const old = await settledTip(op);
  // The forge first, so that the trunk has any merge that it tells of.
  const pr = await readPullRequest(op, delivery);
  const trunk = await readTrunk(op);
  if (await isMerged(op, delivery, trunk, pr)) return { kind: 'merged', ids: [delivery.id] };

  const isClosed = pr?.state === 'closed';
  if (isClosed) op.note(`${labelOf(delivery)} was closed without a merge, so its branch is left as it is.`);
  const move = isClosed ? null : await plannedMove(op, old, trunk);
  const theirs = delivery.pushed || delivery.pr ? await pushedTip(op, op.delivery.branch) : null;
  const foreign = theirs && (await isForeign(op, theirs, old)) ? theirs : null;
  if (move?.replays && foreign) throw await foreignCommits(op, foreign, old);
  // git can be made to check a branch out twice, and the person's HEAD would then move with it.
  if (move?.replays || foreign) await requireFree(git, op.home, op.delivery.branch, op.otherRuns(), 'Then retry.');
  let tip = move?.replays ? await restack(op, old, move.base) : old;
  if (foreign && (await git.isAncestor(old, foreign))) tip = foreign;
  else if (foreign) op.note((await foreignCommits(op, foreign, old)).message);
  if (tip !== old) await (await openWorkspace(op)).moveTo(old, tip);

  const { base, stacked_on: stackedOn } = move ?? delivery;
  const target = targetOf(run, stackedOn, trunk);
  if (delivery.pr && !pr && target !== targetBefore(op, trunk)) {
    op.note(
      `klique cannot edit a pull request that pr_command opened. Change the base of ${labelOf(delivery)} to ${target} yourself.`,
    );
  }
  return {
    kind: 'synced',
    base,
    stacked_on: stackedOn,
    tip,
    pushed: theirs && (!foreign || tip === foreign) ? theirs : delivery.pushed,
    pr: delivery.pr,
    placements: await followMove(op, git, tip),
    isBehind: pr?.state === 'open' && pr.base !== target,
  };
}

/** Null when the branch stands on its parents as they are. A trunk that has moved on is no reason to rewrite it. */
async function plannedMove(op: Op, tip: string, trunk: Trunk) {
  const git = op.worktree.checkout;
  const parents = liveParents(op);
  const ids = parents.map(({ id }) => id);
  let lacksSome = false;
  for (const parent of parents) lacksSome ||= !(await git.isAncestor(await tipOf(op, parent), tip));
  if (!lacksSome && ids.join() === op.delivery.stacked_on.join()) return null;

  const base = await stackBase(op, parents, trunk);
  const { commit } = baseOf(op.run, op.delivery);
  // A section that no longer blocks it would otherwise go out in its pull request.
  const carriesOther = hasDroppedParent(op) && (await git.isAncestor(commit, tip));
  if (!carriesOther && (await git.isAncestor(base.commit, tip))) return { base, stacked_on: ids, replays: false };
  // After a true merge, what it stands on is in the trunk as it is.
  const holds = !lacksSome && (await git.isAncestor(commit, base.commit));
  return { base: holds ? { ...base, commit } : base, stacked_on: ids, replays: !holds };
}

function hasDroppedParent({ run, delivery }: Op): boolean {
  const below = ancestorsOf(run, delivery);
  return run.deliveries.some(
    (other) => delivery.stacked_on.includes(other.id) && isUnmerged(other) && !below.includes(other),
  );
}

async function restack(op: Op, tip: string, onto: Run['base']): Promise<string> {
  const git = op.worktree.checkout;
  const from = baseOf(op.run, op.delivery).commit;
  const range = { tip, not: [from, onto.commit] };
  const byHand = (cause: string) => {
    const argv = existsSync(op.worktree.path)
      ? ['-C', op.worktree.path, 'rebase', '--onto', onto.commit, from]
      : ['rebase', '--onto', onto.commit, from, op.delivery.branch];
    const cure = `Nothing has been changed. Rebase it yourself, then retry:\n    ${shellJoin(['git', ...argv])}`;
    return new KliqueError(cause, cure, 1);
  };
  if ((await countCommits(git, { ...range, only: 'merges' })) > 0) {
    throw byHand(`${op.delivery.branch} has a merge commit, whose resolutions a restack on ${onto.name} would lose.`);
  }
  const commits = await listCommits(git, range);
  const replayed = await pickCommits(op.worktree, commits, onto.commit).catch((error: unknown) => {
    throw error instanceof Conflict
      ? byHand(`${op.delivery.branch} conflicts with ${onto.name} in ${error.message}.`)
      : error;
  });
  const reason = `${op.delivery.branch} before it was restacked on ${onto.name}`;
  const saved = await saveCommit(git, taskTag(op), reason, tip);
  op.note(`${reason} is saved. To get it back: klique recover ${saved}`);
  return replayed;
}

function targetBefore({ run, delivery }: Op, trunk: Trunk): string {
  const deliveries = run.deliveries.map((other) => ({ ...other, merged: false }));
  return targetOf({ ...run, deliveries }, delivery.stacked_on, trunk);
}
