import { slug } from '../../text/words.ts';
import { tasksOf } from '../delivery/deliveries.ts';
import { isActive, isOpen } from '../queries.ts';
import type { ActiveTask, Delivery, ParentWork, Run, Task, Work } from '../state.ts';

/** Which tasks may start while others are under way: side by side, or ahead on another's checked snapshot. */

/** Only this many waiting tasks are considered, which bounds the work of each event in a plan of thousands. */
export const MAX_CANDIDATES = 100;
export const FAST_IMPLEMENTERS = 4;

export function paceOf({ flags, settings }: Pick<Run, 'flags' | 'settings'>) {
  const isFast = flags.fast ?? settings.fast;
  const parallel = flags.parallel ?? settings.parallel ?? (isFast ? FAST_IMPLEMENTERS : 1);
  return { isFast, parallel, lookAhead: isFast ? 0 : (flags.look_ahead ?? settings.look_ahead) };
}

export function isConcurrent(run: Run): boolean {
  const { parallel, lookAhead } = paceOf(run);
  return (parallel > 1 || lookAhead > 0) && run.only === null;
}

export function activeIn(run: Run, delivery: Delivery): ActiveTask[] {
  return run.tasks.filter(isActive).filter((task) => task.delivery === delivery.id);
}

/** The next task of the delivery that may start now, and what it starts on if not on the branch. */
export function nextToStart(run: Run, delivery: Delivery): { task: Task; on: ParentWork | null } | null {
  const { parallel, lookAhead } = paceOf(run);
  const active = run.tasks.filter(isActive);
  const own = activeIn(run, delivery);
  // Tasks that wait for the person leave their turn to others, but each keeps a worktree, so there is a bound.
  if (active.length >= 3 * (parallel + lookAhead)) return null;
  if (own.some((task) => !task.work.slot || isPreparingBranch(task, delivery))) return null;
  const isSlotFree = hasFreeSlot(run);
  const mayRunAhead = active.filter(({ work }) => work.on).length < lookAhead;
  if (!isSlotFree && !mayRunAhead) return null;

  const open = tasksOf(run, delivery).filter(isOpen);
  for (const [index, task] of open.slice(0, own.length + MAX_CANDIDATES).entries()) {
    // A fix needs the delivery's own worktree.
    if (task.work || (task.extra?.kind === 'fix' && own.length > 0)) continue;
    const needed = open.slice(0, index).filter((earlier) => needs(task, earlier));
    // A task that shares a file may be in another section, or may have moved down in the plan.
    if (active.some((other) => !needed.includes(other) && sharesFile(task, other))) continue;
    if (needed.length === 0 && isSlotFree) return { task, on: null };
    const parent = needed.at(-1);
    const chain = parent && mayRunAhead ? upToDateChain(run, parent) : null;
    if (parent && chain && needed.every((one) => chain.includes(one))) return { task, on: checkedWorkOf(parent) };
  }
  return null;
}

/** Fewer tasks are at work on a branch's own commit than `parallel` allows. */
export function hasFreeSlot(run: Run): boolean {
  const busy = run.tasks.filter(isActive).filter((task) => !task.work.on && !waitsForPerson(run, task));
  return busy.length < paceOf(run).parallel;
}

/** Whether the task is making the branch or checking its base, which the first task does for all. */
export function isPreparingBranch({ work }: ActiveTask, { tip }: Delivery): boolean {
  return work.step.kind === 'base_check' || (work.step.kind === 'begin' && !tip);
}

/** The task that has to be committed, or taken out, before this one. */
export function turnBefore(run: Run, task: Task): Task | undefined {
  const index = run.tasks.findIndex(({ key }) => key === task.key);
  // A task whose commit may be on the branch comes first, whatever has happened to the plan's order since.
  if (task.work?.may_have_landed) return undefined;
  const isFirst = (other: Task, at: number) =>
    other.work?.may_have_landed || (at < index && isOpen(other) && (run.only === null || isActive(other)));
  return run.tasks.findLast((other, at) => other.delivery === task.delivery && isFirst(other, at));
}

/** What a task should be replayed onto before its next review, so that those after it start on something current. */
export function newerBase(run: Run, { work }: ActiveTask): { on: ParentWork | null } | null {
  if (!work.slot || paceOf(run).lookAhead === 0) return null;
  if (!work.on) return work.is_current ? null : { on: null };
  const parent = run.tasks.find(({ key }) => key === work.on?.key);
  const on = parent && checkedWorkOf(parent);
  return on && on.tree !== work.on.tree ? { on } : null;
}

export function vacantSlot(run: Run, { address, title }: Task): Pick<Work, 'slot' | 'worktree'> {
  const taken = new Set(run.tasks.map(({ work }) => work?.slot?.number));
  let number = 1;
  while (taken.has(number)) number++;
  const branch = `klique/${slug(`task ${address} ${title}`, 'task')}-${run.id}-${number}`;
  return { slot: { number, branch }, worktree: `${run.worktrees}/slot-${number}` };
}

export function needs(task: Task, earlier: Task): boolean {
  if (task.depends_on.includes(earlier.address) || sharesFile(task, earlier)) return true;
  return task.batch === null || (task.batch !== '*' && task.batch !== earlier.batch);
}

export function sharesFile(one: Task, other: Task): boolean {
  return one.paths.some((path) => other.paths.some((theirs) => overlap(path, theirs)));
}

/** A plan may list a folder, or a glob, which is taken for all under its fixed part. */
function overlap(one: string, other: string): boolean {
  const [a = '', b = ''] = [one, other].map((path) =>
    path
      .replace(/^\.\//, '')
      .replace(/[^/]*[*{].*$/, '')
      .replace(/\/?$/, '/'),
  );
  return a === '/' || b === '/' || a.startsWith(b) || b.startsWith(a);
}

/** Returns null unless the task's checks have passed and nothing has sent it back. */
function checkedWorkOf({ key, work }: Task): ParentWork | null {
  if (!work?.base || !work.snapshot || work.standing === 'overridden') return null;
  const { step, question } = work;
  const isInReview = step.kind === 'agent' && step.role !== 'implementer';
  const isChecked = isInReview || step.kind === 'queue' || step.kind === 'commit' || question?.kind === 'task_gate';
  return isChecked ? { key, base: work.base, tree: work.snapshot.tree } : null;
}

/** The task and those under it, if each stands on the next as that is now, and the last on the branch's tip. */
function upToDateChain(run: Run, top: Task): Task[] | null {
  const chain: Task[] = [];
  for (let task: Task | undefined = top; task?.work && checkedWorkOf(task) && !chain.includes(task); ) {
    const { on, is_current: isCurrent }: Work = task.work;
    chain.push(task);
    if (!on) return isCurrent ? chain : null;
    task = run.tasks.find(({ key, work }) => key === on.key && work?.snapshot?.tree === on.tree);
  }
  return null;
}

function waitsForPerson(run: Run, task: ActiveTask): boolean {
  if (task.work.step.kind !== 'queue') return task.work.question !== null;
  const before = turnBefore(run, task);
  // An earlier task that has not begun needs the slot more.
  return before !== undefined && (!isActive(before) || waitsForPerson(run, before));
}
