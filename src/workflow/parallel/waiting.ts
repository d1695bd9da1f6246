import { ancestorsOf, tasksOf } from '../delivery/deliveries.ts';
import { isActive, isFix, isInScope, isOpen } from '../queries.ts';
import type { ActiveTask, Run, Task } from '../state.ts';
import { readyAmong } from './bases.ts';
import { needsRule, sharesFile } from './needs.ts';
import { isConcurrent, paceOf } from './pace.ts';
import { activeIn, isPreparingBranch, reachOf } from './what-may-start.ts';

/** Why a task has not begun. Each map is by the key of the task that waits. */

type Tasks = Pick<Run, 'tasks' | 'deliveries'>;

/** The task that each cannot begin without, at the run's own pace. */
export function blockers(run: Run): Map<string, Task> {
  if (!isConcurrent(run)) return blockersInOrder(run);
  const active = run.tasks.filter(isActive);
  const { isFast } = paceOf(run);
  const ready = new Set(isFast ? readyAmong(active) : []);
  const isNeeded = needsRule(run);
  const isInTheWay = (task: Task, other: ActiveTask) =>
    other.delivery === task.delivery
      ? !other.work.slot || (!isFast && sharesFile(task, other))
      : sharesFile(task, other);
  return collect(run, (task, open, index, below) => {
    if (isFix(task)) return active[0];
    // Nothing this far down is considered until the tasks before it are under way.
    if (index >= reachOf(run, active.length)) return open[index - 1];
    return (
      open.slice(0, index).findLast((earlier) => !ready.has(earlier) && isNeeded(task, earlier)) ??
      below ??
      active.find((other) => isInTheWay(task, other))
    );
  });
}

/** The same when one task runs at a time: the open task before it, or else the one under way. */
export function blockersInOrder(run: Tasks): Map<string, Task> {
  const active = run.tasks.find(isActive);
  return collect(run, (task, open, index, below) => (isFix(task) ? active : (open[index - 1] ?? below ?? active)));
}

/** What a task that has no blocker lacks, while others are at work. */
export function lackOf(run: Run, task: Task): 'branch' | 'slot' | null {
  if (run.mode !== 'running' || task.work || !isOpen(task) || !isInScope(run, task) || !isConcurrent(run)) return null;
  const delivery = run.deliveries.find(({ id }) => id === task.delivery);
  if (!delivery || !run.tasks.some(isActive)) return null;
  const isPreparing = !delivery.base || activeIn(run, delivery).some((other) => isPreparingBranch(other, delivery));
  return isPreparing || delivery.rewind ? 'branch' : 'slot';
}

/** `open` are the open tasks of its delivery, and `below` is the last one of the deliveries that block that. */
type Choose = (task: Task, open: readonly Task[], index: number, below: Task | undefined) => Task | undefined;

function collect(run: Tasks, choose: Choose): Map<string, Task> {
  const blockedBy = new Map<string, Task>();
  const lastOpen = new Map<string, Task>();
  const visit = (tasks: readonly Task[], below: Task | undefined) => {
    const open = tasks.filter(isOpen);
    for (const [index, task] of open.entries()) {
      const blocker = !task.work && choose(task, open, index, below);
      if (blocker) blockedBy.set(task.key, blocker);
      lastOpen.set(task.delivery, task);
    }
  };
  // A plan that has not been run has no deliveries yet.
  if (run.deliveries.length === 0) visit(run.tasks, undefined);
  for (const delivery of run.deliveries) {
    const below = ancestorsOf(run, delivery).flatMap(({ id }) => lastOpen.get(id) ?? []);
    visit(tasksOf(run, delivery), below.at(-1));
  }
  return blockedBy;
}
