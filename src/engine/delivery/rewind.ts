import { listCommits } from '../../system/git/commits/log.ts';
import { saveCommit } from '../../system/git/refs/saved.ts';
import type { JobResult } from '../../workflow/events.ts';
import { baseOf } from '../../workflow/queries.ts';
import { isReopened } from '../../workflow/task/deferred-gate.ts';
import { type Op, taskTag } from '../loop/op.ts';
import { moveDelivery } from '../steps/slot.ts';
import { ownWorkOf, tasksBehind, withoutMerges } from './own-work.ts';
import { readTrunk } from './remote.ts';
import { resultIfMoved, settledTip } from './tip.ts';

/** Takes commits of tasks off the branch, so that they can be replayed. */
export function rewind(op: Op): Promise<JobResult> {
  return op.delivery.replaying && op.delivery.rewind === 'all' ? rewindForConflict(op) : rewindReopened(op);
}

/** All come off, pushed or not. The remote keeps them until the whole branch has been replayed. */
async function rewindForConflict(op: Op): Promise<JobResult> {
  const { run, delivery } = op;
  const tip = await settledTip(op);
  const target = baseOf(run, delivery).commit;
  // A try before a crash may have moved the branch.
  const moved = tip !== target && (await resultIfMoved(op, tip));
  if (moved) return moved;
  const commits = await withoutMerges(op, (await ownWorkOf(op, delivery.tip ?? tip, await readTrunk(op))).commits);
  const keys = commits && tasksBehind(op, commits);
  if (!keys?.length) return { kind: 'rewound', tip, keys: null };
  if (tip !== target) await takeOff(op, tip, target, 'its tasks were replayed on a new base');
  return { kind: 'rewound', tip: target, keys };
}

/** A reopened task's commit comes off, with all after it, unless it has been pushed. */
async function rewindReopened(op: Op): Promise<JobResult> {
  const { run, delivery } = op;
  const git = op.worktree.checkout;
  const tip = await settledTip(op);
  const old = delivery.tip ?? tip;
  const all = await listCommits(git, { tip: old, not: [baseOf(run, delivery).commit], only: 'first-parent' });
  // A task may have left the plan since a try before a crash took its commit off.
  const byCommit = new Map(
    run.tasks.filter((task) => task.delivery === delivery.id).map((task) => [task.commit, task]),
  );
  const first = all.findIndex((commit) => {
    const task = byCommit.get(commit);
    return task && !task.stale && (delivery.rewind === 'all' || isReopened(delivery, task));
  });
  const commits = first < 0 ? [] : all.slice(first);
  const target = commits[0] && (await git.resolve(`${commits[0]}^`));
  const keys = commits.flatMap((commit) => byCommit.get(commit)?.key ?? []);
  if (tip === target) return { kind: 'rewound', tip, keys };
  const moved = delivery.tip && (await resultIfMoved(op, tip));
  if (moved) return moved;
  const isPushed = target && delivery.pushed && !(await git.isAncestor(delivery.pushed, target));
  const isOfPlan = (commit: string) => byCommit.get(commit)?.stale === false;
  if (!target || isPushed || !commits.every(isOfPlan)) return { kind: 'rewound', tip, keys: null };

  await takeOff(op, tip, target, 'a task of it was reopened');
  return { kind: 'rewound', tip: target, keys };
}

async function takeOff(op: Op, tip: string, target: string, why: string): Promise<void> {
  await saveCommit(op.worktree.checkout, taskTag(op), `${op.delivery.branch} before ${why}`, tip);
  await moveDelivery(op, tip, target);
}
