import type { Client } from '../client/client.ts';
import type { InstanceView, PlanView, Ref, TaskRef, TaskView } from '../client/views/index.ts';

/** The selected task or instance, with the client that can look into it. */
export type Selection = TaskSelection | { kind: 'instance'; client: Client; ref: Ref; instance: InstanceView };
export type TaskSelection = { kind: 'task'; client: Client; ref: TaskRef; task: TaskView; plan: PlanView };

export function taskSelection(client: Client, plan: PlanView, task: TaskView): TaskSelection {
  return { kind: 'task', client, ref: { kind: 'task', plan: plan.path, run: plan.run, key: task.key }, task, plan };
}

export function instanceSelection(client: Client, instance: InstanceView): Selection {
  return { kind: 'instance', client, ref: { kind: 'instance', id: instance.id }, instance };
}

/** Its screen and its files may change at any moment. */
export function isAtWork(selection: Selection): boolean {
  return selection.kind === 'task'
    ? selection.task.agent?.working === true
    : selection.instance.status === 'running' || selection.instance.busy !== null;
}
