import { type Change, update } from '../change.ts';
import { adoptCommits, closeTask, placeCommits } from '../delivery/branch-edits.ts';
import { deliveryWithId, isUnmerged, proposedBranch, remotesOf, tasksOf } from '../delivery/deliveries.ts';
import { openFixOf } from '../delivery/due.ts';
import { abandonReplay, beginReplay, endReplayIfWhole } from '../delivery/replaying.ts';
import type { JobResult, Result, ResultOf } from '../events.ts';
import { isOpen } from '../queries.ts';
import { takeBase } from '../queue/entry.ts';
import { match } from '../state/unions.ts';
import type { Delivery, Job } from '../state.ts';
import { deliveriesAbove, rewound } from '../task/deferred-gate.ts';
import { freshChecked } from './fresh-check.ts';

export function takeJobResult(change: Change, job: Job, result: Result): void {
  const { run } = change;
  const delivery = deliveryWithId(run, job.delivery);
  // A job that ends in a question stays, to hold it.
  if (!['failed', 'fresh_checked', 'secrets_found'].includes(result.kind)) run.job = null;
  match(result as JobResult, {
    failed: (failure) =>
      change.ask(null, { kind: 'error', cause: { ...failure, kind: 'job', job: job.kind, of: delivery } }, job),
    fresh_checked: (checked) => freshChecked(change, job, delivery, checked),
    secrets_found: ({ alerts }) => change.ask(null, { kind: 'alert', alerts, of: delivery }, job),
    name_refused: ({ problem }) =>
      update(delivery, { named: false, name_problem: problem, branch: proposedBranch(run, delivery) }),
    based: (based) => takeBase(change, based),
    opened: (found) => opened(change, delivery, found),
    followed: ({ tip, placements }) => {
      delivery.tip = tip;
      change.record(null, { kind: 'branch_moved', branch: delivery.branch, tip });
      placeCommits(change, placements);
    },
    published: (pushed) => published(change, delivery, pushed),
    merged: ({ ids }) => {
      for (const id of ids) markMerged(change, deliveryWithId(run, id), job.kind === 'merge' ? run.base.name : null);
      // One that has no pull request yet is restacked as a part of the plan.
      if (job.kind === 'publish' && delivery.pr && !delivery.merged) delivery.errand = 'sync';
    },
    outdated: ({ ids }) => {
      for (const id of ids) deliveryWithId(run, id).errand = 'sync';
    },
    recorded: () => update(delivery, { record: 'done', marked: 'completed' }),
    rewound: (rewind) => rewound(change, delivery, rewind),
    synced: (sync) => synced(change, delivery, sync),
  });
}

function opened(change: Change, delivery: Delivery, result: ResultOf<'opened'>): void {
  const { base, stacked_on: stackedOn, tip, pushed, pr } = result;
  update(delivery, { base, stacked_on: stackedOn, tip, pushed, pr });
  adoptCommits(change, result.found);
  for (const id of result.merged) markMerged(change, deliveryWithId(change.run, id), null);
  if (delivery.merged) {
    for (const task of tasksOf(change.run, delivery).filter(isOpen)) closeTask(task, 'merge');
    return;
  }
  if (pr) change.record(null, { kind: 'pr_found', delivery, url: pr.url });
  if (tasksOf(change.run, delivery).some(isOpen)) {
    change.record(null, { kind: 'opened', delivery, base: base?.name ?? null });
  } else if (pr && delivery.marked !== 'completed') {
    delivery.record ??= 'due';
  }
}

function published(change: Change, delivery: Delivery, { pr, verified, hasOldText }: ResultOf<'published'>): void {
  const { tip } = delivery;
  const isNew = delivery.pr === null;
  notePullRequest(change, delivery, pr);
  update(delivery, {
    pr,
    is_closed: false,
    pushed: tip,
    deferred: null,
    verified: tip ? { commit: tip, commands: verified } : null,
  });
  // A fix may have been asked for during the push.
  if (delivery.errand === 'update' && !openFixOf(change.run, delivery)) delivery.errand = null;
  const remote = remotesOf(change.run)?.push ?? null;
  change.record(null, { kind: 'published', delivery, remote, url: pr.url, is_new: isNew, has_old_text: hasOldText });
  for (const closed of isNew ? change.run.deliveries.filter(({ is_closed: isClosed }) => isClosed) : []) {
    if (deliveriesAbove(change.run, closed).includes(delivery))
      change.record(null, { kind: 'stands_on_closed', delivery, closed });
  }
}

function notePullRequest(change: Change, delivery: Delivery, pr: Delivery['pr']): void {
  const old = delivery.pr;
  if (!old?.number || !pr?.number || pr.number === old.number) return;
  delivery.former_prs.push(old.number);
  change.record(null, { kind: 'pr_replaced', delivery, old: old.url, url: pr.url });
}

export function markMerged(change: Change, delivery: Delivery, into: string | null): void {
  if (delivery.merged) return;
  abandonReplay(change, delivery);
  update(delivery, { merged: true, is_closed: false, errand: null, feedback: null, rewind: null, fold: null });
  if (delivery.section !== null && delivery.marked !== 'completed') delivery.record ??= 'due';
  change.record(null, { kind: 'merged', delivery, into });
  for (const task of change.run.tasks.filter((one) => one.delivery === delivery.id && one.commit && one.comment)) {
    change.record(task, { kind: 'comment_too_late', comment: task.comment });
    task.comment = null;
  }
  if (delivery.pushed && delivery.pushed !== delivery.tip)
    change.record(null, { kind: 'merged_unpushed', branch: delivery.branch });
}

function synced(change: Change, delivery: Delivery, result: ResultOf<'synced'>): void {
  const { run } = change;
  const { base, stacked_on: stackedOn, tip, pushed, pr, placements, isBehind, isClosed = false, conflict } = result;
  notePullRequest(change, delivery, pr);
  if (delivery.rewind === 'restack') delivery.rewind = null;
  const hasMoved = base?.name !== delivery.base?.name || base?.commit !== delivery.base?.commit;
  if (hasMoved)
    change.record(null, { kind: 'restacked', delivery, base: base?.name ?? null, tasks: placements.length });
  else if (isClosed) change.record(null, { kind: 'pr_closed', delivery });
  else if (!conflict && !delivery.replaying)
    change.record(null, { kind: 'synced', delivery, new_tip: tip === delivery.tip ? null : tip });
  const kept = delivery.kept === delivery.tip ? tip : delivery.kept;
  update(delivery, { base, stacked_on: stackedOn, tip, pushed, pr, kept, is_closed: isClosed, follows_base: false });
  placeCommits(change, placements, hasMoved);
  delivery.errand = openFixOf(run, delivery) || isBehind || (pr && !isClosed && pushed !== tip) ? 'update' : null;
  for (const later of isClosed ? deliveriesAbove(run, delivery).filter(isUnmerged) : [])
    change.record(null, { kind: 'stands_on_closed', delivery: later, closed: delivery });
  if (conflict) beginReplay(change, delivery, conflict);
  else endReplayIfWhole(change, delivery);
}
