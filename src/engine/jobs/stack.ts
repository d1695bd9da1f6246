import { KliqueError } from '../../errors.ts';
import type { PullRequest } from '../../forges/forge.ts';
import { isMergedInto } from '../../git/merged.ts';
import { ancestorsOf, isUnmerged, labelOf, parentsOf, remotesOf, tasksOf } from '../../workflow/deliveries.ts';
import { baseOf, isOpen } from '../../workflow/queries.ts';
import type { Delivery, Run } from '../../workflow/state.ts';
import type { Op } from '../ops/op.ts';
import { readPullRequest } from './forge.ts';
import { checkoutGit, ifReachable, localTrunk, readTrunk, type Trunk } from './remote.ts';
import { Conflict, mergeCommits } from './scratch.ts';

/** What a delivery's branch stands on: the unmerged branches that it depends on, or else the trunk. */

/** Its branch as it is now. A merged one may have been deleted. */
export async function tipOf(op: Op, delivery: Delivery): Promise<string> {
  const git = checkoutGit(op);
  const local = await git.resolve(`refs/heads/${delivery.branch}`);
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

export async function isMerged(op: Op, delivery: Delivery, trunk: Trunk, pr: PullRequest | null): Promise<boolean> {
  if (pr?.state === 'merged') return true;
  if (tasksOf(op.run, delivery).some((task) => isOpen(task) && !task.extra)) return false;
  const work = { base: baseOf(op.run, delivery).commit, tip: await tipOf(op, delivery) };
  return work.tip !== work.base && isMergedInto(checkoutGit(op), work, trunk.commit);
}

/** Which of the deliveries below this one have been merged. An unreachable remote is no reason to hold up the work. */
export async function lookBelow(op: Op): Promise<{ trunk: Trunk; merged: string[] }> {
  const fetched = await ifReachable(op, 'look for merges on the remote', readTrunk);
  const trunk = fetched ?? (await localTrunk(op));
  const merged: string[] = [];
  for (const other of ancestorsOf(op.run, op.delivery).filter(isUnmerged)) {
    // The forge's word is only of use with the commits that it speaks of.
    const pr =
      fetched && (await ifReachable(op, `ask about ${labelOf(other)}`, (quick) => readPullRequest(quick, other)));
    if (await isMerged(op, other, trunk, pr)) merged.push(other.id);
  }
  return { trunk, merged };
}

export function liveParents({ run, delivery }: Op, merged: readonly string[] = []): Delivery[] {
  return parentsOf(run, delivery, (other) => isUnmerged(other) && !merged.includes(other.id));
}

/** Where it should start, given its parents. Several are joined by a merge commit. */
export async function footingOf(op: Op, parents: readonly Delivery[], trunk: Trunk): Promise<Run['base']> {
  const { run, delivery } = op;
  const covered = new Set(parents.flatMap((parent) => [parent, ...ancestorsOf(run, parent)]));
  const needsTrunk = parents.length === 0 || ancestorsOf(run, delivery).some((other) => !covered.has(other));
  const heads = needsTrunk ? [{ name: run.base.name, commit: trunk.commit }] : [];
  for (const parent of parents) heads.push({ name: parent.branch, commit: await tipOf(op, parent) });
  let footing = heads.pop() ?? run.base;
  for (const { name, commit } of heads) {
    try {
      footing = {
        ...footing,
        commit: await mergeCommits(op, footing.commit, commit, `Merge ${name} for ${labelOf(delivery)}`),
      };
    } catch (error) {
      if (!(error instanceof Conflict)) throw error;
      const cure = 'Get them merged, or make one block the other in tasks.json and run klique sync. Then retry.';
      throw new KliqueError(
        `It needs both ${footing.name} and ${name}, and they conflict in ${error.message}.`,
        cure,
        1,
      );
    }
  }
  return footing;
}

/** The branch that its pull request asks to be merged into. A fork's branches cannot be that. */
export function targetOf(run: Run, stackedOn: readonly string[], trunk: Trunk): string {
  const remotes = remotesOf(run);
  const parent = run.deliveries.findLast((other) => stackedOn.includes(other.id) && isUnmerged(other));
  return parent && remotes?.push === remotes?.pr ? parent.branch : trunk.name;
}
