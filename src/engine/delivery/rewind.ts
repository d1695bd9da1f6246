import { listCommits } from '../../system/git/commits/log.ts';
import { saveCommit } from '../../system/git/refs/saved.ts';
import { tasksOf } from '../../workflow/delivery/deliveries.ts';
import type { JobResult } from '../../workflow/events.ts';
import { baseOf } from '../../workflow/queries.ts';
import { isReopened } from '../../workflow/task/deferred-gate.ts';
import { type Op, taskTag } from '../loop/op.ts';
import { moveDelivery } from '../steps/slot.ts';
import { resultIfMoved, settledTip } from './tip.ts';

/** Takes a reopened task's commit off the branch, with all after it. Only unpushed commits of tasks can come off. */
export async function rewind(op: Op): Promise<JobResult> {
  const { run, delivery } = op;
  const git = op.worktree.checkout;
  const tip = await settledTip(op);
  const old = delivery.tip ?? tip;
  const all = await listCommits(git, { tip: old, not: [baseOf(run, delivery).commit], only: 'first-parent' });
  const byCommit = new Map(tasksOf(run, delivery).map((task) => [task.commit, task]));
  const first = all.findIndex((commit) => {
    const task = byCommit.get(commit);
    return task && (delivery.rewind === 'all' || isReopened(delivery, task));
  });
  const commits = first < 0 ? [] : all.slice(first);
  const target = commits[0] && (await git.resolve(`${commits[0]}^`));
  const keys = commits.flatMap((commit) => byCommit.get(commit)?.key ?? []);
  if (tip === target) return { kind: 'rewound', tip, keys };
  const moved = delivery.tip && (await resultIfMoved(op, tip));
  if (moved) return moved;
  const isPushed = target && delivery.pushed && !(await git.isAncestor(delivery.pushed, target));
  if (!target || isPushed || keys.length < commits.length) return { kind: 'rewound', tip, keys: null };

  const reason = `${op.delivery.branch} before a task of it was reopened`;
  await saveCommit(git, taskTag(op), reason, tip);
  await moveDelivery(op, tip, target);
  return { kind: 'rewound', tip: target, keys };
}
