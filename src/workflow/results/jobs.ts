import { count, shortId } from '../../text/words.ts';
import type { Change } from '../change.ts';
import { adoptCommits, closeTask, placeCommits } from '../delivery/branch-edits.ts';
import { deliveryWithId, labelOf, proposedBranch, remotesOf, tasksOf } from '../delivery/deliveries.ts';
import { openFixOf } from '../delivery/due.ts';
import type { JobResult, Result } from '../events.ts';
import { isOpen } from '../queries.ts';
import { jobErrorQuestion } from '../questions/delivery.ts';
import type { Delivery, Job } from '../state.ts';
import { rewound } from '../task/deferred-gate.ts';
import { freshChecked } from './fresh-check.ts';

type Of<K> = JobResult & { kind: K };

export function takeJobResult(change: Change, job: Job, result: Result): void {
  const { run } = change;
  const delivery = deliveryWithId(run, job.delivery);
  if (result.kind === 'failed') {
    change.ask(null, jobErrorQuestion(job, delivery, result.message), job);
    return;
  }
  if (result.kind === 'fresh_checked') {
    freshChecked(change, job, delivery, result);
    return;
  }
  run.job = null;
  switch (result.kind) {
    case 'name_refused':
      Object.assign(delivery, { named: false, name_problem: result.problem, branch: proposedBranch(run, delivery) });
      break;
    case 'opened':
      opened(change, delivery, result);
      break;
    case 'followed':
      delivery.tip = result.tip;
      change.record('note', null, `You moved ${delivery.branch}, so it is now at ${shortId(result.tip)}.`);
      placeCommits(change, result.placements);
      break;
    case 'published':
      published(change, delivery, result);
      break;
    case 'merged':
      for (const id of result.ids) {
        markMerged(
          change,
          deliveryWithId(run, id),
          job.kind === 'merge' ? `Merged ${delivery.branch} into ${run.base.name}.` : null,
        );
      }
      break;
    case 'recorded':
      Object.assign(delivery, { record: 'done', marked: 'completed' });
      break;
    case 'rewound':
      rewound(change, delivery, result);
      break;
    case 'synced':
      synced(change, delivery, result);
      break;
    default:
      throw new Error(`The job ${job.kind} cannot end with ${result.kind}.`);
  }
}

function opened(change: Change, delivery: Delivery, result: Of<'opened'>): void {
  const { base, stacked_on: stackedOn, tip, pushed, pr } = result;
  Object.assign(delivery, { base, stacked_on: stackedOn, tip, pushed, pr });
  adoptCommits(change, result.found);
  for (const id of result.merged) markMerged(change, deliveryWithId(change.run, id), null);
  if (delivery.merged) {
    for (const task of tasksOf(change.run, delivery).filter(isOpen)) closeTask(task, 'merge');
    return;
  }
  if (pr) change.record('delivery', null, `${labelOf(delivery)} has a pull request already${urlOf(delivery)}`);
  if (tasksOf(change.run, delivery).some(isOpen)) {
    change.record('delivery', null, `${delivery.section} — on ${delivery.branch}, from ${base?.name}`);
  } else if (pr && delivery.marked !== 'completed') {
    delivery.record ??= 'due';
  }
}

function published(change: Change, delivery: Delivery, { pr, verified }: Of<'published'>): void {
  const { tip, branch } = delivery;
  const isNew = delivery.pr === null;
  Object.assign(delivery, { pr, pushed: tip, deferred: null, verified: tip && { commit: tip, commands: verified } });
  // A fix may have been asked for during the push.
  if (delivery.errand === 'update' && !openFixOf(change.run, delivery)) delivery.errand = null;
  const what = `${isNew ? 'opened' : 'updated'} ${delivery.section === null ? 'its pull request' : labelOf(delivery)}`;
  change.record('delivery', null, `Pushed ${branch} to ${remotesOf(change.run)?.push}, and ${what}${urlOf(delivery)}`);
}

function markMerged(change: Change, delivery: Delivery, text: string | null): void {
  if (delivery.merged) return;
  Object.assign(delivery, { merged: true, errand: null, feedback: null, rewind: null });
  if (delivery.section !== null && delivery.marked !== 'completed') delivery.record ??= 'due';
  change.record('delivery', null, text ?? `${labelOf(delivery)} is merged.`);
  for (const task of change.run.tasks.filter((one) => one.delivery === delivery.id && one.commit && one.comment)) {
    const text = `Task ${task.address} was merged before your comment was acted on. To have that done, add a task to the plan.`;
    change.record('warning', task, text, task.comment);
    task.comment = null;
  }
  if (delivery.pushed && delivery.pushed !== delivery.tip) {
    change.record(
      'warning',
      null,
      `${delivery.branch} has changed since it was pushed, and the merge may lack that work.`,
    );
  }
}

function synced(change: Change, delivery: Delivery, result: Of<'synced'>): void {
  const { run } = change;
  const { base, stacked_on: stackedOn, tip, pushed, pr, placements, isBehind } = result;
  const label = labelOf(delivery);
  if (delivery.rewind === 'restack') delivery.rewind = null;
  const hasMoved = base?.name !== delivery.base?.name || base?.commit !== delivery.base?.commit;
  const unchanged = tip === delivery.tip ? 'is unchanged' : `is now at ${shortId(tip)}`;
  const moved =
    placements.length > 0
      ? `is restacked on ${base?.name} (${count(placements.length, 'task')})`
      : `now builds on ${base?.name}`;
  change.record('delivery', null, `${label} ${hasMoved ? moved : unchanged}.`);
  const kept = delivery.kept === delivery.tip ? tip : delivery.kept;
  Object.assign(delivery, { base, stacked_on: stackedOn, tip, pushed, pr, kept });
  placeCommits(change, placements, hasMoved);
  delivery.errand = openFixOf(run, delivery) || isBehind || (pr && pushed !== tip) ? 'update' : null;
}

function urlOf({ pr }: Delivery): string {
  return pr?.url ? `: ${pr.url}` : '.';
}
