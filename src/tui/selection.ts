import type { Client } from '../client/client.ts';
import type {
  DeliveryRef,
  InstanceView,
  PlannerView,
  PlanView,
  Ref,
  TaskRef,
  TaskView,
} from '../client/views/index.ts';
import type { List } from './list.ts';

/** The selected task or instance, with the client that can look into it. */
export type Selection = TaskSelection | { kind: 'instance'; client: Client; ref: Ref; instance: InstanceView };
export type TaskSelection = { kind: 'task'; client: Client; ref: TaskRef; task: TaskView; plan: PlanView };

export type TabSelection = SectionSelection | PlannerSelection;
export type PlannerSelection = { kind: 'planner'; client: Client; ref: string; planner: PlannerView };
export type SectionSelection = { kind: 'section'; client: Client; ref: DeliveryRef };

export function selectionOf(client: Client, { task, instance, plan }: List): Selection | undefined {
  if (instance) return { kind: 'instance', client, ref: { kind: 'instance', id: instance.id }, instance };
  if (!task || !plan) return undefined;
  return { kind: 'task', client, ref: { kind: 'task', plan: plan.path, run: plan.run, key: task.key }, task, plan };
}

/** What only a tab can look into. */
export function tabSelectionOf(client: Client, { section, plan, planner }: List): TabSelection | undefined {
  if (planner) return { kind: 'planner', client, ref: planner.id, planner };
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
