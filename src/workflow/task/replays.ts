import { type Change, update } from '../change.ts';
import { deliveryOf } from '../delivery/deliveries.ts';
import type { ResultOf } from '../events.ts';
import { tasksUnder } from '../parallel/bases.ts';
import type { Feedback, ParentWork, Run } from '../state.ts';
import { type ActiveTask, type Override, REVIEWERS, type Review } from '../state.ts';
import { awaitStart, lacksAwaited } from './missing-work.ts';
import { amend, override, sendBack } from './moves.ts';
import { isForced } from './overrides.ts';
import { carryOn, implement, land, reject, reopenReviews, setStep, verify } from './steps.ts';
import { unbegin } from './unstarted.ts';

/** A replay puts a task's change on a newer base. Its checks run again, and its reviews hold if the change is the same. */
export function replayed(change: Change, task: ActiveTask, result: ResultOf<'replayed'>): void {
  const { run } = change;
  const { work, carried, comment } = task;
  const { base, from, tree, outcome, conflicts } = result;
  if (work.step.kind !== 'replay') return;
  const { on, lacks, awaited } = work.step;
  const wasEdited = !carried && from !== work.snapshot?.tree;
  if (carried?.fold === 'source' && task.extra && result.isEmpty && comment === null) {
    // All of its work is in earlier commits now. A task of the plan needs its commit even so, to be found again.
    update(task, { marked_done: true, carried: null });
    setStep(change, task, { kind: 'discard', why: 'reviewed' });
    return;
  }
  update(work, { base, replayed: { op: work.step.op, from, tree, conflicts } });
  if (!carried) update(work, { on: uncommitted(run, on), lacks, is_current: base === deliveryOf(run, task).tip });
  if (outcome === 'same' && !carried && !awaited) {
    if (work.offer?.tree === tree) work.offer.base = base;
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
    const feedback: Feedback = { kind: 'obstacles', problems: [conflict] };
    // A conflict after a wrong guess is klique's doing, and costs no fix round.
    if (awaited) implement(change, task, feedback, awaited.why === 'report' ? { kind: 'needs_met' } : null);
    else reject(change, task, feedback);
  } else if (awaited && lacksAwaited(run, task, awaited)) {
    if (outcome === 'changed' || wasEdited) reopenReviews(task);
    task.comment = comment;
    setStep(change, task, { kind: 'wait', awaited });
  } else if (awaited?.why === 'report') {
    amend(task, comment);
    implement(change, task, work.feedback, { kind: 'needs_met' });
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

/** Nobody builds on that work until it has changed. The task that was to do so looks for another base. */
export function clashed(change: Change, task: ActiveTask, { work: { key, tree } }: ResultOf<'clashed'>): void {
  const other = change.run.tasks.find((candidate) => candidate.key === key);
  if (other?.work?.offer?.tree === tree && !other.work.offer.clashes) {
    other.work.offer.clashes = true;
    change.record(other, { kind: 'clashed' });
  }
  const { step } = task.work;
  // Only a task under way can keep the person's words.
  if (step.kind !== 'replay' && task.work.amendments.length > 0) awaitStart(change, task);
  else if (step.kind !== 'replay') unbegin(task);
  else if (step.awaited) setStep(change, task, { kind: 'wait', awaited: step.awaited });
  else carryOn(change, task);
}

export function uncommitted({ tasks }: Run, on: readonly ParentWork[]): ParentWork[] {
  return on.filter((parent) => tasks.some(({ key, commit }) => key === parent.key && !commit));
}

/** A task of the delivery has been committed, or the person has moved its branch. */
export function markBasesOutdated(change: Change, delivery: string, landed: ActiveTask | null): void {
  for (const { work } of change.run.tasks.filter((task) => task.delivery === delivery && task.key !== landed?.key)) {
    if (!work?.slot) continue;
    // It may have been put before this task only after this one got its base.
    if (landed && !work.lacks.includes(landed.key) && !tasksUnder(change.run, work.on).has(landed))
      work.lacks.push(landed.key);
    const parent = work.on.find(({ key }) => key === landed?.key);
    const isAsItWas = landed?.work.standing !== 'overridden' && parent?.tree === landed?.work.snapshot?.tree;
    work.is_current = parent !== undefined && isAsItWas;
    if (parent) work.on = work.on.filter((other) => other !== parent);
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
