import {
  type DeliveryView,
  type InstanceView,
  isHalted,
  oneOffName,
  type PlannerView,
  type PlanView,
  type TaskView,
} from '../client/views/index.ts';
import { shortName } from '../text/short-name.ts';

/** A row under a plan. `parent` is the id of the row that folds it away. */
interface InPlan {
  id: string;
  plan: PlanView;
  parent: string;
}

export type Row =
  /** Plans have rows only while there are several. */
  | { kind: 'plan'; id: string; plan: PlanView; isOpen: boolean }
  /** Only a group that is a PR section has a delivery. */
  | (InPlan & Group & { kind: 'group'; isOpen: boolean; section: DeliveryView | undefined })
  | (InPlan & { kind: 'task' | 'agent'; task: TaskView })
  | { kind: 'planner'; id: string; planner: PlannerView }
  | { kind: 'separator'; id: string }
  | { kind: 'instance'; id: string; instance: InstanceView };

export interface Group {
  id: string;
  label: string;
  tasks: TaskView[];
}

export function groupsOf({ path, tasks }: PlanView): Group[] {
  const groups: Group[] = [];
  const seen = new Map<string, number>();
  for (const task of tasks) {
    const label = task.stale ? 'No longer in the plan' : (task.group ?? 'Tasks');
    if (groups.at(-1)?.label !== label) {
      seen.set(label, (seen.get(label) ?? 0) + 1);
      groups.push({ id: `group ${path} ${seen.get(label)} ${label}`, label, tasks: [] });
    }
    groups.at(-1)?.tasks.push(task);
  }
  return groups;
}

export function hasNothingToRun(plan: PlanView): boolean {
  return !plan.hasMore && !plan.tasks.some(isUnfinished) && !isHalted(plan);
}

export function isUnfinished(task: TaskView): boolean {
  return task.phase !== 'done' && !task.skipped && !task.stale;
}

/** The task that the work has reached. */
export function currentTask({ tasks }: PlanView): TaskView | undefined {
  return tasks.find(({ activity, blocked }) => activity && !blocked) ?? tasks.find(isUnfinished);
}

/** Two plans may have one title, so its name follows. A one-off plan's name is made from its title. */
export function planLabel(plan: PlanView): string {
  return plan.title && !oneOffName(plan.path) ? `${plan.title} · ${shortPlanName(plan)}` : planTitle(plan);
}

export function planTitle(plan: PlanView): string {
  return plan.review ? `Review of ${plan.review.name}` : (plan.title ?? shortPlanName(plan));
}

/** The file's name, or its folder's where that says more. A one-off plan has a name of its own. */
export function shortPlanName({ name }: Pick<PlanView, 'name'>): string {
  return /\.md(?:$|@[^/]+$)/i.test(name) ? shortName(name) : name;
}

export function planRowId({ path }: Pick<PlanView, 'path'>): string {
  return `plan ${path}`;
}

export function taskRowId({ path }: PlanView, { key }: TaskView): string {
  return `task ${path} ${key}`;
}

export function instanceRowId(instance: Pick<InstanceView, 'id'>): string {
  return `instance ${instance.id}`;
}

export function plannerRowId(planner: Pick<PlannerView, 'id'>): string {
  return `planner ${planner.id}`;
}
