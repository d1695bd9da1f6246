import { paceOf } from '../parallel/pace.ts';
import { activeIn } from '../parallel/what-may-start.ts';
import { awaitsBase, isAmong, isFix, isOpen, isUnattended } from '../queries.ts';
import type { Delivery, Job, Run, Task } from '../state.ts';
import { awaitsApproval, deliveriesAbove, hasComment } from '../task/deferred-gate.ts';
import { ancestorsOf, hasLostParent, isClosedElsewhere, isUnmerged, remotesOf, tasksOf } from './deliveries.ts';
import { needsFreshCheck } from './fresh-check-due.ts';
import { tasksToReplay } from './replaying.ts';

/** What a run should do next, beside its tasks' steps. It follows from the state alone, so nothing is left out. */

export type Due = { delivery: Delivery } & (
  | { kind: Job['kind'] | 'name' | 'final_review' | 'finish' | 'keep' | 'after_pr' | 'approval' }
  | { kind: 'task'; task: Task }
);

/** Lists the deliveries that the person asked for, with all that they build on. */
export function deliveriesInScope(run: Run): Delivery[] {
  const ids = run.tasks.find(({ key }) => key === run.only)?.delivery ?? run.only_pr;
  if (ids === null) return run.only === null ? run.deliveries : [];
  const targets = run.deliveries.filter(({ id }) => isAmong(id, ids));
  const wanted = new Set(targets.flatMap((target) => [...ancestorsOf(run, target), target]));
  // A branch cannot go out before a commit under it has been amended, even if tasks.json no longer links the two.
  const isAmended = (below: Delivery) =>
    hasComment(run, below) && deliveriesAbove(run, below).some((one) => wanted.has(one));
  return run.deliveries.filter((delivery) => wanted.has(delivery) || isAmended(delivery));
}

export function deliveriesToCome(run: Run): Delivery[] {
  return deliveriesInScope(run).filter((delivery) => (dueFor(run, delivery)?.kind ?? 'record') !== 'record');
}

/** Something is due that is more than bookkeeping, whether or not it comes first. */
export function hasWorkInPlan(run: Run): boolean {
  return deliveriesInScope(run).some((delivery) => !['record', 'keep'].includes(dueFor(run, delivery)?.kind ?? 'keep'));
}

/** What can go on now: one thing, or with `parallel` one for each section that nothing blocks. Empty when all is done. */
export function dueInPlan(run: Run): Due[] {
  const [first] = run.deliveries;
  if (first && awaitsBase(run)) return [{ kind: 'base', delivery: first }];
  const dues = deliveriesInScope(run).flatMap((delivery) => dueFor(run, delivery) ?? []);
  // A section that only waits for approval holds up nothing that builds on it.
  const moving = dues.filter(({ kind }) => kind !== 'approval');
  const isFree = ({ delivery }: Due) =>
    !ancestorsOf(run, delivery).some((other) => moving.some((due) => due.delivery === other));
  const free = paceOf(run).parallel > 1 ? moving.filter(isFree) : moving.slice(0, 1);
  const out = run.deliveries.find(({ is_last_out: isOut, record }) => isOut && record !== 'due');
  if (out && dues.some(({ kind }) => kind !== 'record')) {
    // The sections that have begun beside it are finished before the run may end. Those that build on it wait.
    const beside = free.filter(({ delivery }) => !ancestorsOf(run, delivery).some((other) => other.is_last_out));
    const begun = beside.filter(({ delivery }) =>
      paceOf(run).parallel > 1 ? delivery.base !== null : activeIn(run, delivery).length > 0,
    );
    const isBusy = begun.length > 0 || run.tasks.some(({ work }) => work) || (run.job && !run.job.question);
    return afterPrMode(run) === 'continue' || !isBusy ? [{ kind: 'after_pr', delivery: out }] : begun;
  }
  return free.length > 0 ? free : dues.slice(0, 1);
}

export function afterPrMode({ flags, settings, queue }: Run): Run['settings']['after_pr'] {
  return flags.after_pr ?? (flags.yes || (queue && settings.after_pr === 'ask') ? 'continue' : settings.after_pr);
}

export function dueInMaintenance(run: Run): Due | null {
  for (const delivery of run.deliveries) {
    if (delivery.replaying) return dueInReplay(run, delivery);
    if (delivery.errand === 'sync') return { kind: 'sync', delivery };
    if (delivery.errand === null) continue;
    const task = openFixOf(run, delivery);
    if (task) return { kind: 'task', delivery, task };
    const isApproved = !delivery.rewind && !awaitsApproval(run, delivery);
    // The push would fail, and its question hold up the rest. The watch pushes if the pull request is reopened.
    if (run.watch && delivery.is_closed) continue;
    if (delivery.pr && !delivery.merged && remotesOf(run) && isApproved)
      return { kind: needsFreshCheck(run, delivery) ? 'fresh_check' : 'publish', delivery };
  }
  return null;
}

function dueInReplay(run: Run, delivery: Delivery): Due {
  if (delivery.rewind) return { kind: delivery.rewind === 'restack' ? 'sync' : 'rewind', delivery };
  const [task] = tasksToReplay(run, delivery);
  return task && delivery.errand !== 'sync' ? { kind: 'task', delivery, task } : { kind: 'sync', delivery };
}

export function openFixOf(run: Run, delivery: Delivery): Task | undefined {
  return tasksOf(run, delivery).find((task) => isFix(task) && isOpen(task));
}

export function dueFor(run: Run, delivery: Delivery): Due | null {
  const tasks = tasksOf(run, delivery);
  // What a rewind has taken off goes back on, whichever task was asked for.
  const task = tasks.find((one) => isOpen(one) && (one.carried || (run.only ?? one.key) === one.key));
  if (delivery.base === null && (task || delivery.tip)) return { kind: delivery.named ? 'open' : 'name', delivery };
  if (delivery.rewind) return { kind: delivery.rewind === 'restack' ? 'sync' : 'rewind', delivery };
  if (task) return { kind: 'task', delivery, task };
  const isAwaited = awaitsApproval(run, delivery) && !getsFinalReview(run, delivery);
  if (isAwaited) return { kind: 'approval', delivery };
  if (run.only !== null) return null;
  if (hasWorkToDeliver(run, delivery)) return { kind: deliveringStep(run, delivery), delivery };
  const isDoneWithNoBranch = !isUnmerged(delivery) && tasks.length > 0 && tasks.every(({ phase }) => phase === 'done');
  const needsRecord = delivery.record
    ? delivery.record === 'due'
    : delivery.marked !== 'completed' && isDoneWithNoBranch;
  return delivery.section !== null && needsRecord ? { kind: 'record', delivery } : null;
}

/** Says what becomes of a finished delivery, or returns null when the person has to be asked. */
export function outcomeOf(run: Run, delivery: Delivery): Delivery['outcome'] {
  if (delivery.section !== null || run.flags.open_pr || delivery.pr) return 'pr';
  return delivery.outcome ?? (isUnattended(run) ? 'keep' : null);
}

/** Whether the delivery gets a final review, now or once its tasks are done. */
export function getsFinalReview(run: Run, delivery: Delivery): boolean {
  if (!run.settings.final_review || run.only !== null) return false;
  if (delivery.pushed !== null && delivery.pushed === delivery.tip && !tasksOf(run, delivery).some(isOpen))
    return false;
  if (delivery.final_review || delivery.pr || delivery.kept || delivery.merged || isClosedElsewhere(delivery))
    return false;
  return tasksOf(run, delivery).filter((task) => !task.extra && (task.commit || isOpen(task))).length > 1;
}

/** Whether the run would push the delivery without asking. */
export function getsPushed(run: Run, delivery: Delivery): boolean {
  if (!remotesOf(run) || outcomeOf(run, delivery) !== 'pr') return false;
  if (delivery.errand || (delivery.replaying && delivery.pr)) return delivery.pr !== null;
  return run.only === null && (tasksOf(run, delivery).some(isOpen) || hasWorkToDeliver(run, delivery));
}

function hasWorkToDeliver(run: Run, delivery: Delivery): boolean {
  const { pr, tip, pushed, kept } = delivery;
  if (!isUnmerged(delivery) || !tasksOf(run, delivery).some(({ commit }) => commit)) return false;
  if (isClosedElsewhere(delivery) && !pr) return false;
  return outcomeOf(run, delivery) === 'pr' && remotesOf(run) ? pr === null || pushed !== tip : kept !== tip;
}

function deliveringStep(run: Run, delivery: Delivery): Exclude<Due['kind'], 'task'> {
  if (getsFinalReview(run, delivery)) return 'final_review';
  // The delivery below has been merged meanwhile. Nobody is reviewing this one yet, so it is restacked unasked.
  if (hasLostParent(run, delivery) && delivery.pr === null) return 'sync';
  const outcome = outcomeOf(run, delivery);
  // A question that is open keeps its id, and the check follows its answer.
  const isAsked = outcome === null && delivery.question?.kind === 'finish';
  if (needsFreshCheck(run, delivery) && !isAsked) return 'fresh_check';
  if (outcome === 'pr') return remotesOf(run) ? 'publish' : 'keep';
  return outcome ?? 'finish';
}
