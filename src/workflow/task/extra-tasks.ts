import type { Change } from '../change.ts';
import { deliveryOf, labelOf, tasksOf } from '../delivery/deliveries.ts';
import type { ActiveTask, Assignment, Delivery, Feedback, Task } from '../state.ts';
import { newTask } from './unstarted.ts';

/** Tasks that are not in the plan. They go through the same steps as any other, so they are as safe to interrupt. */

type Extra = NonNullable<Task['extra']>;
type FixExtra = Extra & { assignment: Assignment };

/** A final review has only a reviewer, makes no commit, and leaves the task list when it is over. */
export function addFinalReview(change: Change, delivery: Delivery): Task {
  const title = `Final review of ${labelOf(delivery)}`;
  return add(change, delivery, { id: 'final', title, checks: [] }, { kind: 'final_review', assignment: null });
}

/** Records how the final review ended. `feedback` is what would have gone back to an implementer. */
export function concludeFinalReview(change: Change, task: ActiveTask, feedback: Feedback | null): void {
  const delivery = deliveryOf(change.run, task);
  const { reviews, passed, amendments } = task.work;
  const { issues = [], notes = [] } = reviews[0] ?? {};
  const verdict = feedback ? 'findings' : passed.length > 0 ? 'approved' : 'waived';
  delivery.final_review = { verdict, issues: [...issues], notes: [...notes] };
  if (!feedback) return;
  const fold = task.fold_paths.length > 0 ? { fold: [...task.fold_paths] } : {};
  const said = amendments.map(({ text }) => text);
  const assignment: Assignment = { kind: 'findings', issues: [...issues], notes: said, ...fold };
  addFix(change, delivery, `Address the final review of ${labelOf(delivery)}`, { kind: 'findings', assignment });
}

/** The new task inherits the checks of the delivery's tasks, so that it cannot break their work. */
export function addFix(change: Change, delivery: Delivery, title: string, extra: FixExtra): Task {
  const { run } = change;
  const id = `F${run.tasks.filter((task) => task.extra && task.extra.kind !== 'final_review').length + 1}`;
  const built = tasksOf(run, delivery).filter((task) => task.commit && !task.extra && !task.ends_red);
  const checks = [...new Set(built.flatMap((task) => task.checks))];
  const task = add(change, delivery, { id, title, checks }, extra);
  change.record(task, { kind: 'task_added', title, assignment: extra.assignment });
  return task;
}

function add(change: Change, delivery: Delivery, facts: Pick<Task, 'id' | 'title' | 'checks'>, extra: Extra): Task {
  const { tasks } = change.run;
  const isTaken = tasks.some(({ address }) => address.toLowerCase() === facts.id.toLowerCase());
  const key = `x${change.newOp()}`;
  const task = newTask({
    ...facts,
    key,
    extra,
    address: isTaken ? `${facts.id}@${key}` : facts.id,
    occurrence: tasks.filter(({ title }) => title === facts.title).length + 1,
    delivery: delivery.id,
    group: tasksOf(change.run, delivery).at(-1)?.group ?? null,
    writes_files: extra.from === 'fresh_check',
  });
  insertExtra(tasks, task);
  return task;
}

/** Puts the task after the others of its delivery. */
export function insertExtra(tasks: Task[], task: Task): void {
  const last = tasks.findLastIndex((other) => other.delivery === task.delivery && !other.stale);
  tasks.splice((last < 0 ? tasks.findLastIndex(({ stale }) => !stale) : last) + 1, 0, task);
}
