import type { Client } from '../client/client.ts';
import type { DeliveryRef, InstanceView, PlanView, Ref, TaskRef, TaskView } from '../client/views/index.ts';
import type { List } from './list.ts';

/** The selected task or instance, with the client that can look into it. */
export type Selection = TaskSelection | { kind: 'instance'; client: Client; ref: Ref; instance: InstanceView };
export type TaskSelection = { kind: 'task'; client: Client; ref: TaskRef; task: TaskView; plan: PlanView };

/** A selected section's row. Only a tab can look into it. */
export type SectionSelection = { kind: 'section'; client: Client; ref: DeliveryRef };

export function selectionOf(client: Client, { task, instance, plan }: List): Selection | undefined {
  if (instance) return { kind: 'instance', client, ref: { kind: 'instance', id: instance.id }, instance };
  if (!task || !plan) return undefined;
  return { kind: 'task', client, ref: { kind: 'task', plan: plan.path, run: plan.run, key: task.key }, task, plan };
}

export function sectionSelectionOf(client: Client, { section, plan }: List): SectionSelection | undefined {
  return section && plan
    ? { kind: 'section', client, ref: { kind: 'delivery', plan: plan.path, id: section.id } }
    : undefined;
}

/** Whether the agent's screen and files may change at any moment. */
export function isAtWork(selection: Selection): boolean {
  return selection.kind === 'task'
    ? selection.task.agent?.working === true
    : selection.instance.status === 'running' || selection.instance.busy !== null;
}
