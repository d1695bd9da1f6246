import type { Client } from '../client/client.ts';
import type { InstanceView, PlanView, Ref, TaskRef, TaskView } from '../client/views/index.ts';
import type { List } from './list.ts';

/** The selected task or instance, with the client that can look into it. */
export type Selection = TaskSelection | { kind: 'instance'; client: Client; ref: Ref; instance: InstanceView };
export type TaskSelection = { kind: 'task'; client: Client; ref: TaskRef; task: TaskView; plan: PlanView };

export function selectionOf(client: Client, { task, instance }: List, plan: PlanView | null): Selection | undefined {
  if (instance) return { kind: 'instance', client, ref: { kind: 'instance', id: instance.id }, instance };
  if (!task || !plan) return undefined;
  return { kind: 'task', client, ref: { kind: 'task', plan: plan.path, run: plan.run, key: task.key }, task, plan };
}

/** Whether the agent's screen and files may change at any moment. */
export function isAtWork(selection: Selection): boolean {
  return selection.kind === 'task'
    ? selection.task.agent?.working === true
    : selection.instance.status === 'running' || selection.instance.busy !== null;
}
