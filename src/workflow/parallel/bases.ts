import { isOpen, visitOf } from '../queries.ts';
import type { ActiveTask, ParentWork, Run, Task, Work } from '../state.ts';
import { paceOf } from './pace.ts';

/** What a task in a slot stands on: its branch, and the checked work of earlier tasks that are not committed yet. */

export type Base = Pick<Work, 'on' | 'lacks'>;

/** The tasks of its delivery that have to land before it. */
export function openBefore(run: Run, { key, delivery }: Task): Task[] {
  const index = run.tasks.findIndex((task) => task.key === key);
  return run.tasks.slice(0, index).filter((task) => task.delivery === delivery && isOpen(task));
}

/** Lets later tasks build on the task's files as they are now. Their checks must have passed. */
export function offerWork({ work }: ActiveTask): void {
  const { base, snapshot, offer } = work;
  if (base && snapshot && offer?.tree !== snapshot.tree) work.offer = { base, tree: snapshot.tree, clashes: false };
}

/** Those of the tasks that can be built on now: each offers its work, as do all that it stands on. */
export function readyAmong(tasks: readonly Task[]): Task[] {
  const unready = new Set<string>();
  for (const { key, work } of tasks) {
    if (!work?.offer || work.offer.clashes || work.on.some((parent) => unready.has(parent.key))) unready.add(key);
  }
  return tasks.filter(({ key }) => !unready.has(key));
}

/** The base of a task that comes after `earlier`, and builds on `parents`. */
export function baseOn(run: Run, earlier: readonly Task[], parents: readonly Task[]): Base {
  // The pace may have changed by the time that the base is made.
  const how = paceOf(run).isFast && { joins_tip: true };
  const on = parents.flatMap((task) => offerOf(task) ?? []).map((work) => ({ ...work, ...how }));
  const under = tasksUnder(run, on);
  return { on, lacks: earlier.filter((task) => !under.has(task)).map(({ key }) => key) };
}

/** Under look-ahead a task names one parent, which may stand on another. */
export function tasksUnder({ tasks }: Run, on: readonly ParentWork[]): Set<Task> {
  const parentsOf = (all: readonly ParentWork[]) =>
    all.flatMap(({ key }) => tasks.find((task) => task.key === key && task.work) ?? []);
  const under = new Set(parentsOf(on));
  if (on.some((work) => work.joins_tip)) return under;
  const keys = new Set(on.map(({ key }) => key));
  for (const { work } of under) {
    for (const task of parentsOf(work?.on.filter(({ key }) => !keys.has(key)) ?? [])) under.add(task);
  }
  return under;
}

/** Under look-ahead, what a task is replayed onto before its next review, so that those after it start on something current. */
export function baseBeforeReview(run: Run, task: ActiveTask): Base | null {
  const { isFast, lookAhead } = paceOf(run);
  const { slot, on, is_current: isCurrent } = task.work;
  // One that `--fast` put on several tasks would lose all but the last.
  if (!slot || isFast || lookAhead === 0 || on.length > 1) return null;
  const last = on.at(-1);
  if (!last) return isCurrent ? null : baseOn(run, openBefore(run, task), []);
  const parent = run.tasks.find(({ key }) => key === last.key);
  const offer = parent && currentOfferOf(parent);
  return offer && offer.tree !== last.tree ? baseOn(run, openBefore(run, task), [parent]) : null;
}

/**
 * The files that an approved task is likely to land on, once all before it have passed their checks. Checked there, it
 * needs no check when its turn comes. Marks of progress would make those files others.
 */
export function baseBeforeTurn(run: Run, task: ActiveTask): Base | null {
  const { lacks, standing } = task.work;
  if (!paceOf(run).isFast || run.settings.marks_progress || lacks.length === 0 || standing !== 'approved') return null;
  const earlier = openBefore(run, task);
  return readyAmong(earlier).length === earlier.length ? baseOn(run, earlier, earlier) : null;
}

/** The task and those under it, if each stands on the next as that is now, and the last on the branch's tip. */
export function upToDateChain(run: Run, top: Task): Task[] | null {
  const chain: Task[] = [];
  for (let task: Task | undefined = top; task?.work && currentOfferOf(task) && !chain.includes(task); ) {
    const on: ParentWork | undefined = task.work.on.at(-1);
    chain.push(task);
    if (!on) return task.work.is_current ? chain : null;
    task = run.tasks.find(({ key, work }) => key === on.key && work?.snapshot?.tree === on.tree);
  }
  return null;
}

function offerOf({ key, work }: Task): ParentWork | null {
  return work?.offer ? { key, base: work.offer.base, tree: work.offer.tree } : null;
}

/** An offer outlasts a replay, a further check and a visit, though the task's files may be about to change. */
function currentOfferOf(task: Task): ParentWork | null {
  const { work } = task;
  return !work || work.step.kind === 'replay' || work.step.kind === 'check' || visitOf(work) ? null : offerOf(task);
}
