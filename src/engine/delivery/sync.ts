import type { PullRequest } from '../../forges/forge.ts';
import { labelOf, remotesOf } from '../../workflow/delivery/deliveries.ts';
import type { JobResult } from '../../workflow/events.ts';
import { baseOf } from '../../workflow/queries.ts';
import { remarksOnBase } from '../branches/base-remarks.ts';
import { requireFree } from '../branches/claims.ts';
import { followMove } from '../branches/moved-branch.ts';
import type { Op } from '../loop/op.ts';
import { openWorkspace } from '../steps/open-workspace.ts';
import { readPullRequest } from './forge.ts';
import { onConflict, pickCommits } from './merge-commits.ts';
import { ownWorkOf } from './own-work.ts';
import { localTrunk, pushedTip, readTrunk, type Trunk } from './remote.ts';
import { foreignCommits, isForeign, type RemoteChange, readRemoteChange } from './remote-change.ts';
import { lacksParent, plannedMove, restack } from './restack.ts';
import { noteIdleCi, wasClosedWithItsBase } from './retarget.ts';
import { findMergedParents, isMerged, liveParents, targetOf, tipOf } from './stack.ts';
import { takeIn } from './take-in.ts';
import { settledTip } from './tip.ts';

/** Notices that a delivery is merged, or else puts its branch on what it should stand on now. It pushes nothing. */
export async function sync(op: Op): Promise<JobResult> {
  const { run, delivery } = op;
  const old = await settledTip(op);
  // The forge first, so that the trunk has any merge that it tells of.
  const pr = await readPullRequest(op, delivery);
  const trunk = await readTrunk(op);
  if (await isMerged(op, delivery, trunk, pr)) {
    await tellOfBase(op);
    return { kind: 'merged', ids: [delivery.id] };
  }

  const theirs = delivery.pushed || delivery.pr ? await pushedTip(op, delivery.branch) : null;
  const change = await readRemoteChange(op, theirs, old, trunk);
  const first = await resultIfBelowChanged(op, old, trunk, Boolean(change) || pr?.state === 'closed');
  if (first) return first;

  const mayReplace = theirs && (change ? change.kind !== 'diverged' : !(await isForeign(op, theirs, old)));
  const isClosed = pr?.state === 'closed' && !(await wasClosedWithItsBase(op, pr));
  const { tip, stacking, conflict } = await takeInAndRestack(op, old, trunk, change, isClosed);
  const target = targetOf(run, stacking.stacked_on, trunk);
  if (target !== targetBefore(op, trunk) && !conflict) tellOfTarget(op, pr, target, tip === theirs && !change);
  await tellOfBase(op);
  const placements = await followMove(op, op.worktree.checkout, tip);
  return {
    kind: 'synced',
    ...stacking,
    tip,
    pushed: mayReplace ? theirs : delivery.pushed,
    pr: pr && pr.number !== delivery.pr?.number ? { number: pr.number, url: pr.url } : delivery.pr,
    placements,
    // The body names each task's commit.
    isBehind: pr !== null && !isClosed && (pr.state === 'closed' || pr.base !== target || placements.length > 0),
    isClosed,
    ...(conflict && { conflict }),
  };
}

async function takeInAndRestack(op: Op, old: string, trunk: Trunk, change: RemoteChange | null, isClosed: boolean) {
  const { run, delivery } = op;
  const taken = await withRemote(op, old, change);
  const work = await ownWorkOf(op, taken ?? old, trunk);
  const follows = delivery.follows_base || taken === null;
  const move = isClosed ? null : await plannedMove(op, work, trunk, follows);
  const isOthers = change?.kind === 'diverged' || (change?.kind === 'holds_ours' && change.hasOthersWork);
  if (move?.rewrites && isOthers) throw await foreignCommits(op, change.theirs, old);
  if (change?.kind === 'diverged') op.note((await foreignCommits(op, change.theirs, old)).message);
  // git can be made to check a branch out twice, and the person's HEAD would then move with it.
  if (move?.rewrites || work.tip !== old)
    await requireFree(op.worktree.checkout, op.home, delivery.branch, op.otherRuns(), 'Then retry.');
  if (work.tip !== old) await takeIn(op, await openWorkspace(op), old, work.tip);

  const standing = { base: { ...baseOf(run, delivery), commit: work.base }, stacked_on: delivery.stacked_on };
  const tip = move?.rewrites ? await restack(op, work, move.base) : work.tip;
  if (typeof tip !== 'string') return { tip: work.tip, stacking: standing, conflict: { ...tip, follows } };
  if (tip !== work.tip) await (await openWorkspace(op)).moveTo(work.tip, tip);
  return { tip, stacking: move ? { base: move.base, stacked_on: move.stacked_on } : standing };
}

/** The branch's commit once it has the remote's work. Null when its unpushed commits conflict with the remote's base. */
async function withRemote(op: Op, tip: string, change: RemoteChange | null): Promise<string | null> {
  if (change?.kind === 'holds_ours') return change.theirs;
  if (change?.kind !== 'lacks_newest') return tip;
  return pickCommits(op.worktree, change.unpushed, change.theirs).catch(onConflict(() => null));
}

/** A branch is judged by the ones below it, so what has happened to those on the forge has to be known first. */
async function resultIfBelowChanged(op: Op, tip: string, trunk: Trunk, isChanged: boolean): Promise<JobResult | null> {
  const parents = liveParents(op);
  const mayBeMerged = parents.length > 0 && (isChanged || op.delivery.follows_base);
  const { merged = [] } = mayBeMerged ? await findMergedParents(op) : {};
  if (merged.length > 0) return { kind: 'merged', ids: merged };
  if (!mayBeMerged && !(await lacksParent(op, tip))) return null;
  const ids: string[] = [];
  for (const parent of parents.filter(({ pushed, base }) => pushed && base)) {
    const theirs = await pushedTip(op, parent.branch);
    const change = await readRemoteChange({ ...op, delivery: parent }, theirs, await tipOf(op, parent), trunk);
    if (change && change.kind !== 'diverged') ids.push(parent.id);
  }
  return ids.length > 0 ? { kind: 'outdated', ids } : null;
}

function tellOfTarget(op: Op, pr: PullRequest | null, target: string, isAsPushed: boolean): void {
  const { delivery } = op;
  if (delivery.pr && !pr) {
    op.note(
      `klique cannot edit a pull request that pr_command opened. Change the base of ${labelOf(delivery)} to ${target} yourself.`,
    );
  }
  if (pr?.state === 'open' && pr.base === target && isAsPushed) noteIdleCi(op, target);
}

/** Only the last delivery of a `klique sync` tells, so that it is said once. A watch would say it after every merge. */
async function tellOfBase(op: Op): Promise<void> {
  const { run, delivery } = op;
  if (run.watch || run.deliveries.findLast(({ errand }) => errand === 'sync')?.id !== delivery.id) return;
  const base = { name: run.base.name, commit: (await localTrunk(op)).commit };
  const paths = run.tasks.flatMap((task) => (task.stale ? [] : task.paths)).filter((path) => path !== run.name);
  for (const remark of await remarksOnBase(op.worktree.checkout, base, remotesOf(run)?.pr ?? null, paths))
    op.note(remark);
}

function targetBefore({ run, delivery }: Op, trunk: Trunk): string {
  const deliveries = run.deliveries.map((other) => ({ ...other, merged: false }));
  return targetOf({ ...run, deliveries }, delivery.stacked_on, trunk);
}
