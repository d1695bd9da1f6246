import type { DeliveryView, InstanceView, TaskView } from '../client/views/index.ts';

export type Row =
  /** Only a group that is a PR section has a delivery. */
  | (Group & { kind: 'group'; isOpen: boolean; section: DeliveryView | undefined })
  | { kind: 'task' | 'agent'; id: string; group: string; task: TaskView }
  | { kind: 'separator'; id: string }
  | { kind: 'instance'; id: string; instance: InstanceView };

export interface Group {
  id: string;
  label: string;
  tasks: TaskView[];
}

export function groupsOf(tasks: readonly TaskView[]): Group[] {
  const groups: Group[] = [];
  const seen = new Map<string, number>();
  for (const task of tasks) {
    const label = task.stale ? 'No longer in the plan' : (task.group ?? 'Tasks');
    if (groups.at(-1)?.label !== label) {
      seen.set(label, (seen.get(label) ?? 0) + 1);
      groups.push({ id: `group ${seen.get(label)} ${label}`, label, tasks: [] });
    }
    groups.at(-1)?.tasks.push(task);
  }
  return groups;
}

export function isUnfinished(task: TaskView): boolean {
  return task.phase !== 'done' && !task.skipped && !task.stale;
}

export function taskRowId(task: Pick<TaskView, 'key'>): string {
  return `task ${task.key}`;
}

export function instanceRowId(instance: Pick<InstanceView, 'id'>): string {
  return `instance ${instance.id}`;
}
