import { type Change, update } from '../change.ts';
import type { Base } from '../parallel/bases.ts';
import { isConcurrent, paceOf } from '../parallel/pace.ts';
import { hasPlace } from '../parallel/places.ts';
import { activeIn, hasFreeSlot, nextToStart, turnBefore, vacantSlot } from '../parallel/what-may-start.ts';
import {
  isActive,
  isInMaintenance,
  isMaintenanceOnly,
  isOpen,
  isUnattended,
  isUnsettled,
  mayBuild,
  tasksInScope,
} from '../queries.ts';
import { putAside, putJobAside } from '../questions/aside.ts';
import { afterPrQuestion, branchQuestion, finishQuestion } from '../questions/delivery.ts';
import { unsettledQuestion } from '../questions/task.ts';
import { blank } from '../state/unions.ts';
import { work } from '../state/work.ts';
import type { Delivery, Task } from '../state.ts';
import { addFinalReview } from '../task/extra-tasks.ts';
import { hasSomethingToWatch, openPullRequests } from '../watch/watching.ts';
import { deliveryOf, tasksOf } from './deliveries.ts';
import { afterPrMode, type Due, dueInMaintenance, dueInPlan, outcomeOf } from './due.ts';
import { endMaintenance } from './sync-and-fix.ts';

/** Starts the next tasks or job, asks what has to be asked, or finishes the run. */
export function deliver(change: Change): void {
  const { run } = change;
  startAwaitedTasks(change);
  // With no work to wait for, a delivery can only be named, kept and gone on from.
  for (let left = 3 * run.deliveries.length; left >= 0; left--) {
    const isIdle = !run.tasks.some(isActive) && !(run.job && !run.job.question);
    const maintenance = dueInMaintenance(run);
    if (!isIdle && (maintenance || isMaintenanceOnly(run))) return;
    // A question may be left from when sections went side by side. It comes again in its turn.
    if (!isIdle && !isConcurrent(run)) {
      withdrawQuestions(change, []);
      return;
    }
    if (isIdle && !maintenance && endMaintenance(change)) return;
    const dues = maintenance ? [maintenance] : dueInPlan(run);
    // A job that failed keeps its question for as long as it is still a next thing to do.
    const { job } = run;
    if (job?.question && !dues.some(({ kind, delivery }) => kind === job.kind && delivery.id === job.delivery))
      putJobAside(run);
    if (!maintenance) withdrawQuestions(change, dues);
    if (dues.length === 0 && isIdle) finishRun(change);
    if (!dues.some((due) => start(change, due, maintenance !== null) === 'goes on')) return;
  }
  throw new Error(`The deliveries of ${run.name} never come to rest.`);
}

/** When all of a delivery's active tasks wait for earlier ones, starts the one that they wait for, even with no slot free. */
function startAwaitedTasks(change: Change): void {
  const { run } = change;
  for (const delivery of run.deliveries) {
    const [first, ...others] = activeIn(run, delivery);
    if (!first || [first, ...others].some(({ work }) => work.step.kind !== 'queue' && work.step.kind !== 'wait'))
      continue;
    let head = turnBefore(run, first);
    for (let before = head; before; before = turnBefore(run, before)) head = before;
    // Only another delivery's tasks can have the implementers' places, and they will leave them.
    if (head && !head.work && (!paceOf(run).isFast || hasPlace(run, 'implementer'))) begin(change, head);
  }
}

/** A paused run starts nothing, but its questions can be answered, so those have to stay true. */
export function refreshQuestion(change: Change): void {
  const { run } = change;
  if (isInMaintenance(run) || !run.deliveries.some(({ question }) => question)) return;
  const dues = dueInPlan(run);
  withdrawQuestions(change, dues);
  for (const { kind, delivery } of dues.filter((due) => due.delivery.question)) {
    const asking = kind === 'name' ? branchQuestion : kind === 'finish' ? finishQuestion : afterPrQuestion;
    change.ask(null, asking(run, delivery), delivery);
  }
}

export function finishRun(change: Change): void {
  const { run } = change;
  // Feedback that waits to be read keeps the run alive, for that alone. So does a watch.
  if (run.errand?.status === 'under_way') run.errand.back_to = 'finished';
  else if (hasSomethingToWatch(run)) run.errand = { status: 'done', back_to: 'finished' };
  else update(run, { mode: 'finished', watch: null });
  for (const delivery of run.deliveries) delivery.is_last_out = false;
  const tasks = tasksInScope(run);
  const addresses = (isOne: (task: Task) => unknown) => tasks.filter(isOne).map(({ address }) => address);
  const [task] = tasks;
  const isLast =
    Boolean(task?.commit) && !run.tasks.some((other) => other.delivery === task?.delivery && isOpen(other));
  change.record(null, {
    kind: 'finished',
    built: addresses(({ commit }) => commit).length,
    skipped: addresses(({ skipped }) => skipped),
    overridden: addresses(({ commit, overrides }) => commit && overrides.length > 0),
    alerted: addresses(({ commit, alerts }) => commit && alerts.length > 0),
    alerted_branches: run.deliveries.flatMap(({ branch, alerts }) => (alerts.length > 0 ? branch : [])),
    closed: addresses(({ commit, closed_by: by }) => by === 'section' && !commit),
    to_come: run.deliveries.filter((delivery) => mayBuild(run, delivery) && tasksOf(run, delivery).some(isOpen)),
    only: run.only === null ? null : task ? { address: task.address, is_last: isLast } : 'removed',
  });
  if (hasSomethingToWatch(run)) change.record(null, { kind: 'watching', deliveries: openPullRequests(run) });
}

/** A section is out for the first time, as a pull request or as a branch. */
export function markDelivered(delivery: Delivery): void {
  if (delivery.section === null || delivery.record !== null || delivery.marked === 'completed') return;
  update(delivery, { record: 'due', is_last_out: true });
}

function start(change: Change, due: Due, isMaintenance: boolean): 'waits' | 'goes on' {
  const { run } = change;
  const { delivery } = due;
  if (run.job?.delivery === delivery.id) return 'waits';
  if (due.kind !== 'task' && due.kind !== 'after_pr' && activeIn(run, delivery).length > 0) return 'waits';
  switch (due.kind) {
    case 'task':
      if (isMaintenance || !isConcurrent(run)) begin(change, due.task);
      else
        for (let next = nextToStart(run, delivery); next; next = nextToStart(run, delivery))
          begin(change, next.task, next.base);
      return 'waits';
    case 'approval':
      return 'waits';
    case 'final_review':
      if (paceOf(run).isFast || hasFreeSlot(run)) begin(change, addFinalReview(change, delivery));
      return 'waits';
    case 'name':
      delivery.named = isUnattended(run) && delivery.name_problem === null;
      if (!delivery.named) change.ask(null, branchQuestion(run, delivery), delivery);
      return delivery.named ? 'goes on' : 'waits';
    case 'finish':
      change.ask(null, finishQuestion(run, delivery), delivery);
      return 'waits';
    case 'after_pr':
      return afterPr(change, delivery);
    case 'keep':
      if (outcomeOf(run, delivery) === 'pr') change.record(null, { kind: 'kept', delivery });
      // More work on the branch is asked about afresh.
      update(delivery, { kept: delivery.tip, outcome: null });
      markDelivered(delivery);
      return 'goes on';
    default:
      run.job ??= { kind: due.kind, op: change.newOp(), delivery: delivery.id, question: null };
      return 'waits';
  }
}

function afterPr(change: Change, delivery: Delivery): 'waits' | 'goes on' {
  const mode = afterPrMode(change.run);
  if (mode === 'ask') {
    change.ask(null, afterPrQuestion(change.run, delivery), delivery);
    return 'waits';
  }
  update(delivery, { is_last_out: false, question: null });
  if (mode === 'stop') finishRun(change);
  return mode === 'stop' ? 'waits' : 'goes on';
}

function withdrawQuestions({ run }: Change, dues: readonly Due[]): void {
  for (const delivery of run.deliveries) {
    const kind = dues.find((due) => due.delivery === delivery)?.kind;
    if (delivery.question?.kind !== (kind === 'name' ? 'branch' : kind)) putAside(delivery);
  }
}

function begin(change: Change, task: Task, base: Base = { on: [], lacks: [] }): void {
  const { run } = change;
  const delivery = deliveryOf(run, task);
  // A fix takes in the remote's commits, which only the delivery's own worktree can.
  const isBeside = activeIn(run, delivery).length > 0 || (isConcurrent(run) && task.extra?.kind !== 'fix');
  task.started_at = (task.carried && task.started_at) || change.at;
  task.work = {
    ...blank(work),
    ...(isBeside ? vacantSlot(run, task) : { worktree: delivery.worktree }),
    step: { kind: 'begin', op: change.newOp() },
    ...base,
    standing: 'open',
    seat: 'own',
    // The CLIs keep a conversation with its folder.
    session: run.settings.context === 'pr' && !isBeside ? delivery.session : null,
  };
  if (isActive(task) && isUnsettled(task)) change.ask(task, unsettledQuestion(task));
}
