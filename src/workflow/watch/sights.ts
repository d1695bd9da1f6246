import { msOf } from '../../text/time.ts';
import { paragraphs } from '../../text/words.ts';
import type { Change } from '../change.ts';
import { ancestorsOf, deliveryWithId, isUnmerged, tasksOf } from '../delivery/deliveries.ts';
import { askOfFeedback, markForSync, startFix } from '../delivery/sync-and-fix.ts';
import type { Action, Point } from '../events.ts';
import { isActive } from '../queries.ts';
import { markMerged } from '../results/jobs.ts';
import type { Delivery, Doubt, PrStatus, Run } from '../state.ts';
import { setStep } from '../task/steps.ts';
import { keysOfFix, triedKey } from './replies.ts';
import { hasTaskAhead, isPolling, patienceMs } from './watching.ts';

// What follows from how a pull request stands. Whatever is acted on has its key in `handled` from then on, and
// whatever has to wait is seen again.

/** The person has to be able to read all that an agent gets. The rest is for the next fix. */
export const MAX_POINTS = 40;

export function takeSight(change: Change, { delivery: id, status, points }: Action & { type: 'pr_seen' }): void {
  const { run } = change;
  const delivery = deliveryWithId(run, id);
  const before = delivery.pr_status && { ...delivery.pr_status };
  // The watch acts on what differs from its own last look.
  if (points || !isPolling(run)) keepStatus(change, delivery, status);
  if (!points || !isPolling(run) || delivery.merged) return;
  // One that the forge has closed may be replaced, which only the sync tells.
  withdrawIfSettled(change, delivery, status.state === 'merged' || delivery.is_closed ? [] : points);
  const hasMoved = before !== null && (before.head !== status.head || before.state !== status.state);
  // What made a job fail may have been put right on the forge.
  if (hasMoved && run.job?.question && run.job.delivery === id) run.job = null;
  if (status.state === 'merged') dropFixes(change, delivery);
  if (status.state === 'closed' && delivery.is_closed) return;
  if (status.state !== 'open' || delivery.is_closed) {
    if (!isUnmerged(delivery)) takeStateOfEmpty(change, delivery, status);
    else if (delivery.errand !== 'sync' && (hasMoved || !delivery.errand)) markForSync(run);
    return;
  }
  const above = run.deliveries.filter((other) => other.stacked_on.includes(id) && isUnmerged(other));
  if (hasMoved && above.some((other) => changeBelow(run, other))) markForSync(run);
  if (!isAtRest(run, delivery)) return;
  if (!status.has_conflict) delivery.handled = delivery.handled.filter((key) => !key.startsWith('conflict '));
  const below = changeBelow(run, delivery);
  if (status.head !== delivery.pushed && isNews(delivery, `head ${status.head}`)) {
    markForSync(run);
  } else if (below && isNews(delivery, `below ${below}`)) {
    markForSync(run);
  } else if (status.has_conflict && isNews(delivery, `conflict ${status.head}`)) {
    delivery.follows_base = true;
    markForSync(run);
  } else {
    actOn(change, delivery, points);
  }
}

/** No sync looks at a branch that has lost all its commits, as when each of its tasks was skipped in a replay. */
function takeStateOfEmpty(change: Change, delivery: Delivery, { state }: PrStatus): void {
  if (tasksOf(change.run, delivery).some(isActive) || change.run.job?.delivery === delivery.id) return;
  delivery.is_closed = state === 'closed';
  if (state === 'closed') change.record(null, { kind: 'pr_closed', delivery });
  if (state === 'merged') markMerged(change, delivery, null);
}

/** Nothing is being done to its branch or to one under it, so what the forge says is of the branch as it will stay. */
export function isAtRest(run: Run, delivery: Delivery): boolean {
  const isStill = (one: Delivery) => !one.errand && !one.rewind && !one.replaying && !hasTaskAhead(run, one);
  return isStill(delivery) && ancestorsOf(run, delivery).filter(isUnmerged).every(isStill);
}

export function isUnhandled({ handled }: Delivery, { keys }: Pick<Point, 'keys'>): boolean {
  return keys.some((key) => !handled.includes(key));
}

/** Neither dealt with, nor part of the open question. */
export function isStillToDo(delivery: Delivery, point: Pick<Point, 'keys'>): boolean {
  return isUnhandled(delivery, point) && !isAskedAbout(delivery, point);
}

function isAskedAbout({ feedback }: Delivery, { keys }: Pick<Point, 'keys'>): boolean {
  return keys.some((key) => feedback?.keys.includes(key));
}

/** A stop drops the syncs that were due, so a new watch has to be able to ask for them again. */
export function forgetSyncs(delivery: Delivery): void {
  delivery.handled = delivery.handled.filter((key) => !/^(head|below|conflict) /.test(key));
}

/**
 * Says how the branches under this one stand, unless it is known to have them as they are. A push or a sync may have
 * met their merge before any look did, so this goes by the state.
 */
function changeBelow(run: Run, { stacked_on: below, base }: Delivery): string | null {
  const tips = run.deliveries.flatMap(({ id, merged, tip }) => (below.includes(id) ? [merged ? 'merged' : tip] : []));
  return tips.every((tip) => tip === base?.commit) ? null : tips.join(' ');
}

/** A fix can no longer reach a merged pull request, and would hold up the restack of the rest. */
function dropFixes(change: Change, delivery: Delivery): void {
  for (const task of tasksOf(change.run, delivery).filter(isActive)) {
    const isEnding = task.work.step.kind === 'commit' || task.work.step.kind === 'discard';
    if (!keysOfFix(task) || task.carried || isEnding) continue;
    setStep(change, task, { kind: 'discard', why: 'skipped' });
  }
}

function keepStatus(change: Change, delivery: Delivery, status: PrStatus): void {
  const known = delivery.pr_status;
  const fields = ['state', 'ci', 'review', 'has_conflict'] as const;
  const isSame = fields.every((field) => known?.[field] === status[field]);
  if (!isSame || known?.head !== status.head) delivery.pr_status = { ...status, since: change.at };
  if (!isSame && status.state === 'open' && change.run.watch)
    change.record(null, { kind: 'pr_seen', delivery, status });
}

function isNews(delivery: Delivery, key: string): boolean {
  if (delivery.handled.includes(key)) return false;
  delivery.handled.push(key);
  return true;
}

function withdrawIfSettled(change: Change, delivery: Delivery, points: readonly Point[]): void {
  const { feedback } = delivery;
  if (!feedback?.doubt || points.some((point) => isAskedAbout(delivery, point))) return;
  if (feedback.question)
    change.record(null, { kind: 'question_closed', id: feedback.question.id, why: 'settled_on_forge' });
  delivery.feedback = null;
}

function actOn(change: Change, delivery: Delivery, all: readonly Point[]): void {
  const { run } = change;
  const points = all.filter(
    (point) => point.text !== null && isStillToDo(delivery, point) && !isForBelow(change, delivery, point),
  );
  // A person's word allows the rounds afresh, so only machines that keep each other going meet the limit.
  const isByPerson = points.some(({ from }) => from === 'person');
  const hasRounds = isByPerson || delivery.watch_rounds < run.settings.max_fix_rounds;
  const doubtOf = ({ from, failsOnBase, keys }: Point): Doubt | null => {
    if (from === 'outsider') return 'outsider';
    if (failsOnBase) return 'base_fails';
    if (keys.some((key) => delivery.handled.includes(triedKey(key)))) return 'unmended';
    return hasRounds ? null : 'limit';
  };
  const sure = points.filter((point) => !doubtOf(point));
  // A question about CI would be about a commit that the fix is about to replace.
  const doubted = points.find((point) => doubtOf(point) && (sure.length === 0 || point.from !== 'ci'));
  const doubt = doubted && !delivery.feedback && doubtOf(doubted);
  if (doubt) askOfFeedback(change, delivery, { ...bundle(points.filter((point) => doubtOf(point) === doubt)), doubt });
  if (sure.length === 0) return;
  delivery.watch_rounds = isByPerson ? 0 : delivery.watch_rounds + 1;
  startFix(change, delivery, bundle(sure), null);
}

/** A failure that may come from the pull request under this one is mended there, and reaches this one by a restack. */
function isForBelow({ run, at }: Change, { stacked_on: below }: Delivery, { from, failsOnBase }: Point): boolean {
  const parents = run.deliveries.filter(
    (other) => below.includes(other.id) && other.pr && isUnmerged(other) && !other.is_closed,
  );
  const isAwaited = ({ pr_status: status }: Delivery) =>
    status?.ci === 'pending' && msOf(at) - msOf(status.since) <= patienceMs(run);
  return from === 'ci' && parents.some((parent) => failsOnBase || isAwaited(parent));
}

function bundle(all: readonly Point[]) {
  const points = all.slice(0, MAX_POINTS);
  return {
    text: paragraphs(...points.map(({ text }) => text)),
    keys: points.flatMap(({ keys }) => keys),
    conversations: points.flatMap(({ conversation }) => conversation ?? []),
  };
}
