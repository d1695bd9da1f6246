import type { DeliveryView, InstanceView, TaskView } from '../client/views/index.ts';
export type Row =
  | {
      kind: 'group';
      id: string;
      label: string;
      done: number;
      total: number;
      isBlocked: boolean;
      isOpen: boolean;
      hasQuestion: boolean;
      /** Only a group that is a PR section has a delivery. */
      section: DeliveryView | undefined;
      tasks: TaskView[];
    }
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

export interface Listing {
  groups: readonly Group[];
  deliveries: readonly DeliveryView[];
  instances: readonly InstanceView[];
  /** The groups and tasks that have been opened or folded. */
  open: ReadonlyMap<string, boolean>;
  /** While there is one, only what matches is listed, folded or not. */
  search: string;
}

export function buildRows({ groups, deliveries, instances, open, search }: Listing): Row[] {
  const matches = (text: string) => text.toLowerCase().includes(search.toLowerCase());
  const planRows = groups.flatMap(({ id, label, tasks }): Row[] => {
    const found =
      search && !matches(label) ? tasks.filter((task) => matches(`T${task.address}: ${task.title}`)) : tasks;
    if (found.length === 0) return [];
    const isOpen = search !== '' || (open.get(id) ?? false);
    const done = tasks.filter(({ phase }) => phase === 'done').length;
    const unfinished = tasks.filter(isUnfinished);
    const isBlocked = unfinished.length > 0 && unfinished.every(({ blocked }) => blocked);
    const children = (isOpen ? found : []).flatMap((task): Row[] => {
      const row: Row = { kind: 'task', id: taskRowId(task), group: id, task };
      return task.agent && open.get(row.id) !== false
        ? [row, { ...row, kind: 'agent', id: `agent ${task.key}` }]
        : [row];
    });
    const section = deliveries.find((delivery) => delivery.section === label);
    const hasQuestion = tasks.some(({ question }) => question);
    return [
      { kind: 'group', id, label, done, total: tasks.length, isBlocked, isOpen, hasQuestion, section, tasks },
      ...children,
    ];
  });
  const instanceRows = instances
    .filter(({ title, branch }) => matches(`${title} ${branch}`))
    .map((instance): Row => ({ kind: 'instance', id: instanceRowId(instance), instance }));
  const separator: Row[] =
    planRows.length > 0 && instanceRows.length > 0 ? [{ kind: 'separator', id: 'separator' }] : [];
  return [...planRows, ...separator, ...instanceRows];
}
