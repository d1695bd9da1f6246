import { paragraphs } from '../../text/words.ts';
import { type Change, update } from '../change.ts';
import { ancestorsOf, deliveryOf, tasksOf } from '../delivery/deliveries.ts';
import type { ResultOf } from '../events.ts';
import type { Delivery, Run, Task } from '../state.ts';
import { addFix } from './extra-tasks.ts';
import { foldOf, takeFolded } from './folding.ts';

/** A deferred gate: the task is committed and the run goes on, and the person answers later. */

export function commentOn(change: Change, task: Task, text: string | null): void {
  update(task, { approval: null, comment: paragraphs(task.comment, text), done_by_hand: false });
  if (task.commit) reopen(change, task);
}

export function approveAll(run: Run): void {
  run.auto_gate = true;
  delete run.flags.gate;
  for (const task of run.tasks) {
    task.approval = null;
    if (task.work) task.work.owes_approval = false;
  }
}

/** The task's commit is to be amended, so it and all the commits after it come off their branches. */
export function reopen(change: Change, task: Task): void {
  askForRewind(change.run, deliveryOf(change.run, task));
  change.record(task, { kind: 'reopened' });
}

export function askForRewind(run: Run, delivery: Delivery): void {
  delivery.rewind = delivery.rewind === 'all' || delivery.rewind === 'restack' ? 'all' : 'comment';
  for (const later of deliveriesAbove(run, delivery))
    if (later.base && !later.pr && !later.merged) later.rewind = 'all';
}

export function deliveriesAbove(run: Run, delivery: Delivery): Delivery[] {
  return run.deliveries.filter((later) => standsOn(run, later).includes(delivery));
}

export function rewound(change: Change, delivery: Delivery, { tip, keys }: ResultOf<'rewound'>): void {
  const { run } = change;
  // A task that has left the plan still has its commit on this branch.
  const tasks = run.tasks.filter((task) => task.delivery === delivery.id);
  for (const task of tasks.filter(({ key }) => keys?.includes(key))) carry(change, task);
  if (keys?.length) {
    update(delivery, { tip, verified: null });
    change.record(null, { kind: 'rewound', branch: delivery.branch, commits: keys.length });
  }
  // A comment that came during the rewind may need more taken off.
  const isShort = tasks.some((task) => task.commit && (isReopened(delivery, task) || delivery.rewind === 'all'));
  if (keys?.length && isShort) return;
  update(delivery, { rewind: delivery.rewind === 'all' ? 'restack' : null, fold: null });
  for (const task of tasks.filter(({ comment, commit }) => comment !== null && commit)) {
    change.record(task, { kind: 'not_amended', branch: delivery.branch });
    const assignment = { kind: 'fix', feedback: null, note: task.comment } as const;
    addFix(change, delivery, `Address your comment on task ${task.address}`, { kind: 'findings', assignment });
    task.comment = null;
  }
}

/** Whether the task's own commit is to change, for a comment or a fold. */
export function isReopened(delivery: Delivery, task: Task): boolean {
  return task.comment !== null || foldOf(delivery, task) !== undefined;
}

/** Records that the task's commit has come off the branch, and is to be replayed. */
export function carry(change: Change, task: Task): void {
  const folded = takeFolded(change, task);
  const commit = folded?.replacement ?? task.commit;
  const carried = commit ? { commit, overrides: task.overrides, ...(folded && { fold: folded.part }) } : null;
  update(task, { carried, phase: 'planned', commit: null, completed_at: null, overrides: [], closed_by: null });
  task.done_by_hand = false;
}

/** Lists the deliveries that block this one, and those that it was stacked on before tasks.json changed. */
function standsOn(run: Run, delivery: Delivery): Delivery[] {
  const below = new Set([delivery]);
  for (const { stacked_on: ids } of below) {
    for (const other of run.deliveries) if (ids.includes(other.id)) below.add(other);
  }
  return [...ancestorsOf(run, delivery), ...below].filter((other) => other !== delivery);
}

/** Whether a task of this delivery, or of one that it builds on, is not approved yet, or is to be amended. */
export function awaitsApproval(run: Run, delivery: Delivery): boolean {
  const isAsked = ({ id }: Delivery) => run.tasks.some((task) => task.approval && task.delivery === id);
  return [delivery, ...standsOn(run, delivery)].some((one) => !one.merged && (isAsked(one) || hasComment(run, one)));
}

/** Whether a comment on one of its tasks has yet to reach an implementer. */
export function hasComment(run: Run, delivery: Delivery): boolean {
  return tasksOf(run, delivery).some(({ comment }) => comment !== null);
}
