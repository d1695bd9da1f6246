import { KliqueError } from '../../errors.ts';
import { findDelivery } from '../../workflow/delivery/deliveries.ts';
import { findTask, isActive, shortNameOf } from '../../workflow/queries.ts';
import type { Run, Task } from '../../workflow/state.ts';
import type { Project } from '../project.ts';
import { findInstance, instanceViews } from './instances.ts';
import type { InstanceView } from './views.ts';

/** Names a task or an ad-hoc instance. A task's `run` is the run's id, or null in a plan that has none. */
export type Ref = TaskRef | { kind: 'instance'; id: string };
export type TaskRef = { kind: 'task'; plan: string; run: string | null; key: string };

/** Names a delivery, whose whole change can be shown. */
export type DeliveryRef = { kind: 'delivery'; plan: string; id: string };

/** What a `Ref` stands for now. It never leaves the client. */
export type Subject = TaskSubject | { kind: 'instance'; project: Project; instance: InstanceView };

export interface TaskSubject {
  kind: 'task';
  project: Project;
  plan: string;
  /** It is missing until the plan has been run with this task in it. */
  stored: { run: Run; task: Task } | undefined;
}

export function resolveRef(project: Project, ref: Ref): Subject {
  if (ref.kind === 'task') return resolveTask(project, ref);
  const instance = instanceViews(project).find(({ id }) => id === ref.id);
  if (!instance) throw new KliqueError('That instance is gone.', 'klique ls lists those that there are.', 1);
  return { kind: 'instance', project, instance };
}

export function resolveTask(project: Project, { plan, run: id, key }: TaskRef): TaskSubject {
  const run = project.runOf(plan)?.run;
  const task = run?.id === id ? run.tasks.find((one) => one.key === key) : undefined;
  return { kind: 'task', project, plan, stored: run && task && { run, task } };
}

/** What a command means by a name: a task, else an instance. With no name, the task under way or the last one committed. */
export function findRef(project: Project, name: string | undefined, typedPlan: string | undefined): Ref {
  const instance = name !== undefined && typedPlan === undefined && findInstance(project, name);
  const isTask = () => project.runs().some(({ run }) => run.tasks.some(({ address }) => address === name));
  if (instance && !isTask()) return { kind: 'instance', id: instance.id };
  const { plan, run } = project.pickRunWith(typedPlan, (one) => name && findTask(one, name));
  const active = run.tasks.filter(isActive);
  if (name === undefined && active.length > 1) {
    const addresses = active.map(({ address }) => address).join(', ');
    throw new KliqueError(`Several tasks are under way: ${addresses}.`, 'Add the one that you mean to the command.');
  }
  const task =
    name === undefined ? (active[0] ?? run.tasks.findLast(({ commit }) => commit || run.review)) : findTask(run, name);
  if (!task) throw new KliqueError('No task has been started.', 'klique status shows where things stand.', 1);
  return { kind: 'task', plan, run: run.id, key: task.key };
}

/** What a command means by a section's number, or by the forge's. */
export function findDeliveryRef(project: Project, typed: string, typedPlan: string | undefined): DeliveryRef {
  const { plan, run } = project.pickRunWith(typedPlan, (one) => findDelivery(one, typed));
  return { kind: 'delivery', plan, id: findDelivery(run, typed).id };
}

/** How a message that starts with the subject names it. */
export function subjectName(subject: Subject): string {
  if (subject.kind === 'instance') return `"${subject.instance.title}"`;
  return subject.stored ? shortNameOf(subject.stored.task) : 'The task';
}
