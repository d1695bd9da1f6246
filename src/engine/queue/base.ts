import { KliqueError } from '../../errors.ts';
import { archivedRun } from '../../store/state-file.ts';
import { ancestorsOf, isUnmerged } from '../../workflow/delivery/deliveries.ts';
import type { JobResult } from '../../workflow/events.ts';
import { awaitsBase } from '../../workflow/queries.ts';
import type { Run } from '../../workflow/state.ts';
import { Conflict, mergeCommits } from '../delivery/merge-commits.ts';
import { ifReachable, trunkFrom } from '../delivery/remote.ts';
import type { Op } from '../loop/op.ts';

const OR_GIVE_UP = 'Or stop, which takes this plan off the queue.';

/** What a queued run starts from, now that its turn has come. */
export async function readBase(op: Op): Promise<JobResult> {
  const stackOn = op.run.queue?.stack_on;
  if (!stackOn) return { kind: 'based', base: await asItIsNow(op, op.run.base.name), below: [] };
  const parent = runToStandOn(op, stackOn);
  const top = await topOf(op, parent);
  return top
    ? { kind: 'based', base: top, below: [parent.base, ...parent.below] }
    : { kind: 'based', base: await asItIsNow(op, parent.base.name), below: parent.below };
}

/** A run that had nothing left to build by its turn never got a base, so the one below it counts. */
function runToStandOn(op: Op, { id, name }: { id: string; name: string }): Run {
  const run = op.otherRuns().find((other) => other.id === id) ?? archivedRun(op.home, id);
  if (!run) throw new KliqueError(`The run of ${name} is gone.`, 'Stop, and add this plan again.', 1);
  const below = awaitsBase(run) && run.queue?.stack_on;
  return below ? runToStandOn(op, below) : run;
}

/** What has been merged on the forge meanwhile counts, unless the person's branch has commits of its own. */
async function asItIsNow(op: Op, name: string): Promise<Run['base']> {
  const git = op.worktree.checkout;
  const commit = await git.resolve(`${name}^{commit}`);
  if (!commit) throw new KliqueError(`Its base, ${name}, is gone.`, `Bring that back, then retry. ${OR_GIVE_UP}`, 1);
  const trunk = await ifReachable(op, `fetch ${name}`, (quick) => trunkFrom(quick, { name, commit }));
  const isNewer = trunk?.isBranch && (await git.isAncestor(commit, trunk.commit));
  return { name, commit: isNewer ? trunk.commit : commit };
}

/** A commit with all of a run's unmerged work, or null when there is none. */
async function topOf(op: Op, run: Run): Promise<Run['base'] | null> {
  const unmerged = run.deliveries.filter(isUnmerged);
  const covered = new Set(unmerged.flatMap((delivery) => ancestorsOf(run, delivery)));
  let top: Run['base'] | null = null;
  for (const { branch } of unmerged.filter((delivery) => !covered.has(delivery))) {
    const tip = await op.worktree.checkout.tipOf(branch);
    if (!tip)
      throw new KliqueError(`${branch}, which it stands on, is gone.`, `Bring that back, then retry. ${OR_GIVE_UP}`, 1);
    top = { name: branch, commit: top ? await join(op, top, { name: branch, commit: tip }) : tip };
  }
  return top;
}

async function join(op: Op, first: Run['base'], second: Run['base']): Promise<string> {
  try {
    return await mergeCommits(op, second.commit, first.commit, `Merge ${first.name} into ${second.name}`);
  } catch (error) {
    if (!(error instanceof Conflict)) throw error;
    const problem = `It stands on both ${first.name} and ${second.name}, and they conflict in ${error.message}.`;
    throw new KliqueError(problem, `Merge one into the other, then retry. ${OR_GIVE_UP}`, 1);
  }
}
