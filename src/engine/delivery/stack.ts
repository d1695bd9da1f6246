import { KliqueError } from '../../errors.ts';
import type { PullRequest } from '../../forges/forge.ts';
import { isMergedInto, isMissingFrom, type Stretch } from '../../system/git/commits/merged.ts';
import { ancestorsOf, isUnmerged, labelOf, parentsOf, remotesOf, tasksOf } from '../../workflow/delivery/deliveries.ts';
import { baseOf, isOpen } from '../../workflow/queries.ts';
import type { Delivery, Run } from '../../workflow/state.ts';
import type { RunWorktree } from '../loop/op.ts';
import { readPullRequest } from './forge.ts';
import { Conflict, mergeCommits } from './merge-commits.ts';
import { ifReachable, lastFetchedTrunk, localTrunk, pushedTip, readTrunk, type Trunk } from './remote.ts';

// What a delivery's branch stands on: the unmerged branches that it depends on, or else the trunk.

/** Its branch as it is now. A merged one may have been deleted. */
export async function tipOf(op: RunWorktree, delivery: Delivery): Promise<string> {
  const git = op.worktree.checkout;
  const local = await git.tipOf(delivery.branch);
  const { tip, pushed } = delivery;
  // It was found on the remote, and no worktree has brought the local branch up to it yet.
  const lags =
    local &&
    tip &&
    tip === pushed &&
    !tasksOf(op.run, delivery).some((task) => task.completed_at) &&
    (await git.isAncestor(local, tip));
  return (lags ? tip : local) ?? tip ?? baseOf(op.run, delivery).commit;
}

async function workOf(op: RunWorktree, delivery: Delivery): Promise<Stretch> {
  return { base: baseOf(op.run, delivery).commit, tip: await tipOf(op, delivery) };
}

/** `merged` are the ids that the run's state does not know of yet. */
export async function isMerged(
  op: RunWorktree,
  delivery: Delivery,
  trunk: Trunk,
  pr: PullRequest | null,
  merged: readonly string[] = [],
): Promise<boolean> {
  const work = await workOf(op, delivery);
  if (pr?.state === 'merged') {
    const into = op.run.deliveries.find(({ branch }) => branch === pr.base);
    if (into && (into.merged || merged.includes(into.id))) await requireArrived(op, delivery, work, into, trunk);
    return true;
  }
  if (tasksOf(op.run, delivery).some((task) => isOpen(task) && !task.extra)) return false;
  // Nothing builds on a plan without sections, so a merge that is only in the person's checkout will do.
  const { commit } = delivery.section === null && !delivery.pushed ? await localTrunk(op) : trunk;
  for (const target of work.tip === work.base ? [] : new Set([trunk.commit, commit])) {
    if (await isMergedInto(op.worktree.checkout, work, target)) return true;
  }
  return false;
}

/** A forge also says "merged" of a pull request that went into a branch whose own merge was already past. */
async function requireArrived(
  op: RunWorktree,
  delivery: Delivery,
  work: Stretch,
  into: Delivery,
  trunk: Trunk,
): Promise<void> {
  if (!(await isMissingFrom(op.worktree.checkout, work, trunk.commit))) return;
  throw new KliqueError(
    `${labelOf(delivery)} was merged into ${into.branch} after ${labelOf(into)} had been merged, so ${trunk.name} lacks its work.`,
    `Get ${delivery.branch} into ${trunk.name}, as with a new pull request, then retry.`,
    1,
  );
}

/** Which of the deliveries below this one have been merged. An unreachable remote is no reason to hold up the work. */
export async function findMergedParents(op: RunWorktree): Promise<{ trunk: Trunk; merged: string[] }> {
  const fetched = await ifReachable(op, 'look for merges on the remote', readTrunk);
  const trunk = fetched ?? (await lastFetchedTrunk(op));
  const merged: string[] = [];
  for (const other of ancestorsOf(op.run, op.delivery).filter(isUnmerged)) {
    // The forge's word is only of use with the commits that it speaks of.
    const pr =
      fetched && (await ifReachable(op, `ask about ${labelOf(other)}`, (quick) => readPullRequest(quick, other)));
    if (await isMerged(op, other, trunk, pr, merged)) merged.push(other.id);
  }
  return { trunk, merged };
}

export function liveParents({ run, delivery }: RunWorktree, merged: readonly string[] = []): Delivery[] {
  return parentsOf(run, delivery, (other) => isUnmerged(other) && !merged.includes(other.id));
}

/** Where it should start, given its parents. Several are joined by a merge commit. */
export async function stackBase(op: RunWorktree, parents: readonly Delivery[], trunk: Trunk): Promise<Run['base']> {
  const { run, delivery } = op;
  const covered = new Set(parents.flatMap((parent) => [parent, ...ancestorsOf(run, parent)]));
  const lacking = new Set(ancestorsOf(run, delivery).filter((other) => !covered.has(other)));
  const heads: Run['base'][] = [];
  for (const parent of parents) {
    // These may have been merged into the parent's branch, which only the remote's copy then shows.
    const above = [...lacking].filter((other) => ancestorsOf(run, other).includes(parent));
    const commit = await (above.length > 0 ? newestTipOf(op, parent) : tipOf(op, parent));
    for (const other of above) {
      if (await isMergedInto(op.worktree.checkout, await workOf(op, other), commit)) lacking.delete(other);
    }
    heads.push({ name: parent.branch, commit });
  }
  if (parents.length === 0 || lacking.size > 0) heads.unshift({ name: trunk.name, commit: trunk.commit });
  let base = heads.pop() ?? run.base;
  for (const { name, commit } of heads) {
    try {
      base = {
        ...base,
        commit: await mergeCommits(op, base.commit, commit, `Merge ${name} for ${labelOf(delivery)}`),
      };
    } catch (error) {
      if (!(error instanceof Conflict)) throw error;
      const cure = 'Get them merged, or make one block the other in tasks.json and run klique sync. Then retry.';
      throw new KliqueError(`It needs both ${base.name} and ${name}, and they conflict in ${error.message}.`, cure, 1);
    }
  }
  return base;
}

async function newestTipOf(op: RunWorktree, delivery: Delivery): Promise<string> {
  const tip = await tipOf(op, delivery);
  const theirs = delivery.pushed && (await pushedTip(op, delivery.branch));
  return theirs && (await op.worktree.checkout.isAncestor(tip, theirs)) ? theirs : tip;
}

/** The branch that its pull request asks to be merged into. A fork's branches cannot be that. */
export function targetOf(run: Run, stackedOn: readonly string[], trunk: Trunk): string {
  const remotes = remotesOf(run);
  const parent = run.deliveries.findLast((other) => stackedOn.includes(other.id) && isUnmerged(other));
  return parent && remotes?.push === remotes?.pr ? parent.branch : trunk.name;
}
