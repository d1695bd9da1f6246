import { someOf } from '../../text/words.ts';
import type { Change } from '../change.ts';
import { deliveryOf } from '../delivery/deliveries.ts';
import type { Result } from '../events.ts';
import { type ActiveTask, REVIEWERS, type Review, type Task } from '../state.ts';
import { amend, override, sendBack } from './by-hand.ts';
import { DONE_BY_HAND, forcedOf, waiverOf } from './overrides.ts';
import { carryOn, land, reject, reopenReviews, verify } from './steps.ts';

/** A replay puts a task's change on a newer base. Its checks run again, and its reviews hold if the change is the same. */
export function replayed(change: Change, task: ActiveTask, result: Result & { kind: 'replayed' }): void {
  const { run } = change;
  const { work, carried, comment } = task;
  const { base, from, tree, outcome, conflicts } = result;
  const wanted = work.step.kind === 'replay' ? work.step.on : null;
  const wasEdited = !carried && from !== work.snapshot?.tree;
  Object.assign(work, { base, replayed: { op: work.step.op, from, tree, conflicts } });
  if (!carried) work.on = wanted && run.tasks.some(({ key, commit }) => key === wanted.key && !commit) ? wanted : null;
  if (!carried) work.is_current = base === deliveryOf(run, task).tip;
  if (outcome === 'same' && !carried) {
    carryOn(change, task);
    return;
  }

  if (carried) takeUp(task, carried.overrides, result.reviews ?? []);
  Object.assign(task, { comment: null, carried: null, replays: task.replays + (comment === null ? 1 : 0) });
  work.snapshot = { files: [], file_count: 0, ...work.snapshot, tree };
  // What has changed since a review would now include the work of others.
  work.reviews = work.reviews.map((review) => ({ ...review, tree: '' }));
  const say = (text: string) =>
    change.record('replay', task, `Task ${task.address}: replayed on a newer base, ${text}`);
  if (conflicts.length > 0) {
    say(`where it conflicts in ${someOf(conflicts, 5)}`);
    Object.assign(work, { standing: 'open', passed: [] });
    amend(task, comment);
    reject(change, task, { kind: 'obstacles', problems: [conflictText(conflicts, carried?.commit ?? from)] });
  } else if (carried && task.done_by_hand) {
    override(change, task, DONE_BY_HAND);
  } else if (comment !== null) {
    sendBack(change, task, comment);
  } else if (work.standing === 'overridden') {
    say('and is still committed on your word alone');
    land(change, task);
  } else {
    const isSame = outcome !== 'changed' && !wasEdited;
    if (isSame) {
      say(`with the same lines${work.passed.length > 0 ? ', so its reviews hold' : ''}`);
    } else {
      say(`with other lines${work.reviews.length > 0 ? ', so it is reviewed again' : ''}`);
      reopenReviews(task);
      work.reviews = [];
    }
    verify(change, task);
  }
}

/** A task of the delivery has been committed, or the person has moved its branch. */
export function outdate(change: Change, delivery: string, landed: ActiveTask | null): void {
  for (const { work } of change.run.tasks.filter((task) => task.delivery === delivery && task.key !== landed?.key)) {
    if (!work?.slot) continue;
    const isOnIt = landed !== null && work.on?.key === landed.key;
    work.is_current = isOnIt && landed.work.standing !== 'overridden' && work.on?.tree === landed.work.snapshot?.tree;
    if (isOnIt) work.on = null;
  }
}

/** It is as far as it had come when it was committed. */
function takeUp(task: ActiveTask, overrides: string[], reviews: Review[]): void {
  const waived = REVIEWERS.filter((by) => overrides.includes(waiverOf(by)));
  // Waivers and a deferral are worked out afresh at the commit.
  const forced = forcedOf(overrides);
  const passed = reviews.filter(({ approved }) => approved).map(({ by }) => by);
  Object.assign(task.work, { reviews, passed, waived, standing: forced.length > 0 ? 'overridden' : 'approved' });
  Object.assign(task, { overrides: forced, phase: 'verifying' } satisfies Partial<Task>);
}

function conflictText(paths: readonly string[], earlier: string): string {
  return `Earlier tasks have changed the same places, and this task's work now stands on theirs. It conflicts in ${paths.join(', ')}. Edit those files so that both changes hold and no conflict marker is left. No git command is needed for that. A file that git cannot merge, such as a binary or an encrypted one, has no markers: this task's edit of it is gone, and has to be made again. To see the task's own version: git cat-file --filters ${earlier}:PATH`;
}
