import { KliqueError, messageOf } from '../../errors.ts';
import { requireBranchName } from '../../system/git/checkout.ts';
import { findTaskCommits, type TaskCommit, taskLabel } from '../../system/git/commits/trailers.ts';
import { listRefs } from '../../system/git/refs/refs.ts';
import { someOf } from '../../text/words.ts';
import {
  ancestorsOf,
  isUnmerged,
  labelOf,
  proposedBranch,
  remotesOf,
  tasksOf,
} from '../../workflow/delivery/deliveries.ts';
import type { JobResult } from '../../workflow/events.ts';
import { isOpen } from '../../workflow/queries.ts';
import type { Delivery, Run } from '../../workflow/state.ts';
import { requireFree, rivalFor } from '../branches/claims.ts';
import { type FoundWork, findWork } from '../branches/found-work.ts';
import type { Op } from '../loop/op.ts';
import { forgeOf, wasWholeSection } from './forge.ts';
import { ifReachable } from './remote.ts';
import { findMergedParents, liveParents, stackBase } from './stack.ts';
import { writeStatus } from './tasks-json.ts';

const OTHER_NAME = 'Give another name.';

/** Starts a PR section: settles what its branch stands on, and finds whatever has been done for it already. */
export async function open(op: Op): Promise<JobResult> {
  const { run, delivery } = op;
  const tasks = tasksOf(run, delivery);
  const remote = run.is_fresh ? null : (remotesOf(run)?.push ?? null);
  const problem = delivery.tip
    ? null
    : await problemOf(() => requireBranchName(op.worktree.checkout, op.delivery.branch, OTHER_NAME));
  if (problem) return { kind: 'name_refused', problem };
  const work = await findWork(
    op.worktree.checkout,
    { name: run.name, base: run.base.commit, tasks, remote },
    op.delivery.branch,
  );
  const clash = delivery.tip ? null : await problemOf(() => requireOwnName(op, work));
  if (clash) return { kind: 'name_refused', problem: clash };

  const hasMoved = ancestorsOf(run, delivery).length > 0 || run.deliveries.some((other) => other.merged);
  const { trunk, merged } = hasMoved
    ? await findMergedParents(op)
    : { trunk: { ...run.base, isOnRemote: false }, merged: [] };
  const parents = liveParents(op, merged);
  const stacking = { base: await stackBase(op, parents, trunk), stacked_on: parents.map(({ id }) => id) };
  const tip = work?.tip ?? delivery.tip;

  const found = (work?.found ?? []).filter(
    ({ address }) => !tasks.some((task) => task.address === address && task.commit),
  );
  const unbuilt = tasks.filter((task) => isOpen(task) && !found.some(({ address }) => address === task.address));
  const known = await knownPullRequest(op, work, unbuilt.length === 0);
  if (known?.isMerged && unbuilt.length > 0) {
    const addresses = unbuilt.map(({ address }) => address);
    op.note(
      `Task ${someOf(addresses, 12)} is not run: a merged pull request has its section's title and branch, ${known.pr.url}`,
    );
  }
  if (delivery.marked !== 'completed' && !known?.isMerged) writeStatus(op, 'in_progress');
  return {
    kind: 'opened',
    ...(tip ? await stackingOfFound(op, tip, stacking) : stacking),
    tip,
    found,
    pushed: work?.pushed ?? null,
    pr: known?.pr ?? null,
    merged: known?.isMerged ? [...merged, delivery.id] : merged,
  };
}

async function problemOf(check: () => Promise<void>): Promise<string | null> {
  try {
    await check();
    return null;
  } catch (error) {
    if (error instanceof KliqueError && error.exitCode === 2) return messageOf(error);
    throw error;
  }
}

/** The branch gets pushed, so a name that is somebody's own must not be taken for it. */
async function requireOwnName(op: Op, work: FoundWork | null): Promise<void> {
  const { run, delivery } = op;
  const { branch } = delivery;
  const git = op.worktree.checkout;
  const sibling = run.deliveries.find((other) => other.id !== delivery.id && other.branch === branch);
  const rival = rivalFor(branch, run.repo, op.otherRuns());
  if (sibling) throw new KliqueError(`${branch} is the branch of ${labelOf(sibling)}.`, OTHER_NAME);
  if (rival) throw new KliqueError(`The unfinished run of ${rival.name} uses ${branch}.`, OTHER_NAME);
  await requireFree(git, op.home, branch, op.otherRuns(), 'Or give another name.');
  if (work || branch === proposedBranch(run, delivery)) return;
  const taken = (await listRefs(git, [`refs/heads/${branch}`, `refs/remotes/*/${branch}`]))[0]?.name;
  if (taken)
    throw new KliqueError(`The branch ${taken} exists already, and holds none of this section's tasks.`, OTHER_NAME);
}

/** A pull request from another clone or an earlier run. */
async function knownPullRequest(op: Op, work: FoundWork | null, isBuilt: boolean) {
  const { run, delivery } = op;
  const { branch } = delivery;
  if (run.is_fresh || !remotesOf(run)) return null;
  const forge = await ifReachable(op, null, (quick) => forgeOf(quick, delivery));
  const api = forge?.api;
  const pr = api && (await ifReachable(op, null, () => api.find(branch)));
  if (pr?.state === 'open' && work) return { pr: { number: pr.number, url: pr.url }, isMerged: false };
  // A branch's name may have been used for other work before.
  const isSame = work
    ? isBuilt && (pr?.headCommit === work.tip || pr?.title === delivery.title)
    : pr && wasWholeSection(run, delivery, pr);
  if (pr?.state === 'merged' && isSame) return { pr: { number: pr.number, url: pr.url }, isMerged: true };
  if (!forge || api || !isBuilt || !work?.pushed) return null;
  // A command cannot be asked. But a later section is begun only once this one's pull request is open.
  const hasSuccessor = run.deliveries.some((other) => other.tip && ancestorsOf(run, other).includes(delivery));
  return hasSuccessor || delivery.marked === 'completed' ? { pr: { number: null, url: null }, isMerged: false } : null;
}

/** A branch that was begun elsewhere may stand on commits that its parents have since left behind. */
async function stackingOfFound(op: Op, tip: string, wanted: { base: Run['base']; stacked_on: Delivery['stacked_on'] }) {
  const { run, delivery } = op;
  const git = op.worktree.checkout;
  const fork = (await git.mergeBase(tip, wanted.base.commit)) ?? wanted.base.commit;
  const own = tasksOf(run, delivery).map((task) => taskLabel({ ...task, plan: run.name }));
  const commits = await findTaskCommits(git, fork, tip);
  const below = commits[commits.findLastIndex(({ label }) => own.includes(label)) + 1];
  const isOfPlan = ({ label, names }: TaskCommit) =>
    names(run.name) || run.tasks.some((task) => taskLabel({ ...task, plan: run.name }) === label);
  const isParents = below && !own.includes(below.label) && isOfPlan(below);
  const gone = ancestorsOf(run, delivery).filter(
    (other) => isParents && (!isUnmerged(other) || delivery.blocked_by.includes(other.id)),
  );
  return {
    base: { name: wanted.base.name, commit: isParents ? below.commit : fork },
    stacked_on: [...new Set([...gone.map(({ id }) => id), ...wanted.stacked_on])],
  };
}
