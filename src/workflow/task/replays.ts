import { type Change, update } from '../change.ts';
import { deliveryOf } from '../delivery/deliveries.ts';
import type { ResultOf } from '../events.ts';
import { type ActiveTask, type Override, REVIEWERS, type Review } from '../state.ts';
import { amend, override, sendBack } from './moves.ts';
import { isForced } from './overrides.ts';
import { carryOn, land, reject, reopenReviews, setStep, verify } from './steps.ts';

/** A replay puts a task's change on a newer base. Its checks run again, and its reviews hold if the change is the same. */
export function replayed(change: Change, task: ActiveTask, result: ResultOf<'replayed'>): void {
  const { run } = change;
  const { work, carried, comment } = task;
  const { base, from, tree, outcome, conflicts } = result;
  const wanted = work.step.kind === 'replay' ? work.step.on : null;
  const wasEdited = !carried && from !== work.snapshot?.tree;
  if (carried?.fold === 'source' && task.extra && result.isEmpty && comment === null) {
    // All of its work is in earlier commits now. A task of the plan needs its commit even so, to be found again.
    update(task, { marked_done: true, carried: null });
    setStep(change, task, { kind: 'discard', why: 'reviewed' });
    return;
  }
  update(work, { base, replayed: { op: work.step.op, from, tree, conflicts } });
  if (!carried) work.on = wanted && run.tasks.some(({ key, commit }) => key === wanted.key && !commit) ? wanted : null;
  if (!carried) work.is_current = base === deliveryOf(run, task).tip;
  if (outcome === 'same' && !carried) {
    carryOn(change, task);
    return;
  }

  if (carried) restoreReviews(task, carried.overrides, result.reviews ?? []);
  update(task, { comment: null, carried: null, replays: task.replays + (comment === null ? 1 : 0) });
  const { digest: checked, ...known } = { files: [], file_count: 0, ...work.snapshot };
  // A snapshot has a digest only while the task's alerts are those of its change.
  const digest = carried ? carried.fold !== 'target' && carried.commit : !wasEdited && checked;
  work.snapshot = { ...known, tree, ...(digest && { digest }) };
  // What has changed since a review would now include the work of others.
  work.reviews = work.reviews.map((review) => ({ ...review, tree: '' }));
  if (conflicts.length > 0) {
    change.record(task, { kind: 'replay_conflict', paths: conflicts });
    update(work, { standing: 'open', passed: [] });
    amend(task, comment);
    const conflict = { kind: 'conflict', paths: conflicts, commit: carried?.commit ?? from } as const;
    reject(change, task, { kind: 'obstacles', problems: [conflict] });
  } else if (carried && task.done_by_hand) {
    override(change, task, { kind: 'done_by_hand' });
  } else if (comment !== null) {
    sendBack(change, task, comment);
  } else if (work.standing === 'overridden') {
    change.record(task, { kind: 'replayed', outcome: 'overridden', had_reviews: false });
    land(change, task);
  } else if (outcome !== 'changed' && !wasEdited && carried?.fold !== 'target') {
    change.record(task, { kind: 'replayed', outcome: 'same', had_reviews: work.passed.length > 0 });
    verify(change, task);
  } else {
    change.record(task, { kind: 'replayed', outcome: 'changed', had_reviews: work.reviews.length > 0 });
    reopenReviews(task);
    work.reviews = [];
    verify(change, task);
  }
}

/** A task of the delivery has been committed, or the person has moved its branch. */
export function markBasesOutdated(change: Change, delivery: string, landed: ActiveTask | null): void {
  for (const { work } of change.run.tasks.filter((task) => task.delivery === delivery && task.key !== landed?.key)) {
    if (!work?.slot) continue;
    const isOnIt = landed !== null && work.on?.key === landed.key;
    work.is_current = isOnIt && landed.work.standing !== 'overridden' && work.on?.tree === landed.work.snapshot?.tree;
    if (isOnIt) work.on = null;
  }
}

/** Gives a task that came off its branch the reviews and overrides that it was committed with. */
function restoreReviews(task: ActiveTask, overrides: Override[], reviews: Review[]): void {
  const waived = REVIEWERS.filter((by) => overrides.some((one) => one.kind === 'waived' && one.by === by));
  // Waivers and a deferral are worked out afresh at the commit.
  const forced = overrides.filter(isForced);
  const passed = reviews.filter(({ approved }) => approved).map(({ by }) => by);
  update(task.work, { reviews, passed, waived, standing: forced.length > 0 ? 'overridden' : 'approved' });
  update(task, { overrides: forced, phase: 'verifying' });
}
