import { slug } from '../../text/words.ts';
import { deliveryOf, tasksOf } from '../delivery/deliveries.ts';
import { isActive, isFix, isOpen } from '../queries.ts';
import type { ActiveTask, Delivery, Run, Task, Work } from '../state.ts';
import { type Base, baseOn, readyAmong, upToDateChain } from './bases.ts';
import { needs, needsRule, sharesFile } from './needs.ts';
import { paceOf } from './pace.ts';
import { hasPlace } from './places.ts';

/** Which tasks may start while others are under way: side by side, or ahead on the checked work of others. */

/** Only this many waiting tasks are considered, which bounds the work of each event in a plan of thousands. */
const MAX_CANDIDATES = 100;
/** With `--fast`, a task keeps its worktree until those before it have landed. This many an implementer bounds them. */
const SLOTS_PER_IMPLEMENTER = 4;

interface Start {
  task: Task;
  base: Base;
}

export function activeIn(run: Run, delivery: Delivery): ActiveTask[] {
  return run.tasks.filter(isActive).filter((task) => task.delivery === delivery.id);
}

/** How many of a delivery's first open tasks may be under way or start, when `active` of them are. */
export function reachOf(run: Run, active: number): number {
  const { isFast, parallel } = paceOf(run);
  return isFast ? SLOTS_PER_IMPLEMENTER * parallel : active + MAX_CANDIDATES;
}

/** The next task of the delivery that may start now. */
export function nextToStart(run: Run, delivery: Delivery): Start | null {
  const own = activeIn(run, delivery);
  if (own.some((task) => !task.work.slot || isPreparingBranch(task, delivery))) return null;
  const open = tasksOf(run, delivery).filter(isOpen).slice(0, reachOf(run, own.length));
  // A fix needs the delivery's own worktree.
  const waiting = open.filter((task) => !task.work && !(isFix(task) && own.length > 0));
  return (paceOf(run).isFast ? nextByChain : nextAsDeclared)(run, open, waiting);
}

/** A task takes all the earlier work that is ready, needed or not. That mends many a wrong guess, and spares replays. */
function nextByChain(run: Run, open: readonly Task[], waiting: readonly Task[]): Start | null {
  if (!hasPlace(run, 'implementer')) return null;
  const ready = new Set(readyAmong(open));
  const isNeeded = needsRule(run);
  const active = run.tasks.filter(isActive);
  for (const task of waiting.toSorted((a, b) => b.chain - a.chain)) {
    const earlier = open.slice(0, open.indexOf(task));
    if (earlier.some((other) => !ready.has(other) && isNeeded(task, other))) continue;
    if (active.some((other) => other.delivery !== task.delivery && sharesFile(task, other))) continue;
    const parents = earlier.filter((other) => ready.has(other));
    return { task, base: baseOn(run, earlier, parents) };
  }
  return null;
}

function nextAsDeclared(run: Run, open: readonly Task[], waiting: readonly Task[]): Start | null {
  const { parallel, lookAhead } = paceOf(run);
  const active = run.tasks.filter(isActive);
  // Tasks that wait for the person leave their turn to others, but each keeps a worktree, so there is a bound.
  if (active.length >= 3 * (parallel + lookAhead)) return null;
  const isSlotFree = hasFreeSlot(run);
  const mayRunAhead = active.filter(({ work }) => work.on.length > 0).length < lookAhead;
  if (!isSlotFree && !mayRunAhead) return null;
  for (const task of waiting) {
    const earlier = open.slice(0, open.indexOf(task));
    const needed = earlier.filter((other) => needs(task, other));
    // A task that shares a file may be in another section, or may have moved down in the plan.
    if (active.some((other) => !needed.includes(other) && sharesFile(task, other))) continue;
    if (needed.length === 0 && isSlotFree) return { task, base: baseOn(run, earlier, []) };
    const parent = needed.at(-1);
    const chain = parent && mayRunAhead ? upToDateChain(run, parent) : null;
    if (parent && chain && needed.every((one) => chain.includes(one)))
      return { task, base: baseOn(run, earlier, [parent]) };
  }
  return null;
}

/** Fewer tasks are at work on a branch's own commit than `parallel` allows. */
export function hasFreeSlot(run: Run): boolean {
  const busy = run.tasks.filter(isActive).filter((task) => task.work.on.length === 0 && !leavesItsTurn(run, task));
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
  // After a conflict the tasks go back one at a time, in the order of their old commits.
  if (task.work && deliveryOf(run, task).replaying?.includes(task.key)) return undefined;
  const isFirst = (other: Task, at: number) =>
    other.work?.may_have_landed || (at < index && isOpen(other) && (run.only === null || isActive(other)));
  return run.tasks.findLast((other, at) => other.delivery === task.delivery && isFirst(other, at));
}

export function vacantSlot(run: Run, { address, title }: Task): Pick<Work, 'slot' | 'worktree'> {
  const taken = new Set(run.tasks.map(({ work }) => work?.slot?.number));
  let number = 1;
  while (taken.has(number)) number++;
  const branch = `klique/${slug(`task ${address} ${title}`, 'task')}-${run.id}-${number}`;
  return { slot: { number, branch }, worktree: `${run.worktrees}/slot-${number}` };
}

function leavesItsTurn(run: Run, task: ActiveTask): boolean {
  const { step, question } = task.work;
  if (step.kind !== 'queue') return step.kind === 'wait' || question !== null;
  const before = turnBefore(run, task);
  // An earlier task that has not begun needs the slot more.
  return before !== undefined && (!isActive(before) || leavesItsTurn(run, before));
}
