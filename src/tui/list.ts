import type { DeliveryView, PlanView, Snapshot, TaskView } from '../client/views/index.ts';
import { clamp, position } from './frame.ts';
import {
  currentTask,
  type Group,
  groupsOf,
  instanceRowId,
  planLabel,
  plannerRowId,
  planRowId,
  type Row,
  taskRowId,
} from './rows.ts';

const SCROLL_MARGIN = 2;

/** The planners, the plans and the instances: which rows there are, which is selected, and which are in view. */
export class List {
  rows: Row[] = [];
  /** While there is a search, only what matches is listed, folded or not. */
  search = '';
  /** The rows of the last frame. */
  inView: Row[] = [];
  /** The plan that the keys act on: that of the selected row, else of the last row that had one. */
  plan: PlanView | null = null;
  private top = 0;
  private index = 0;
  private groups = new Map<PlanView, Group[]>();
  private instances: Snapshot['instances'] = [];
  private planners: Snapshot['planners'] = [];
  private chosen: string | undefined;
  /** The plans, groups and tasks that have been opened or folded. */
  private readonly open = new Map<string, boolean>();

  get selected(): Row | undefined {
    return this.rows[this.index];
  }

  get task(): TaskView | undefined {
    return this.selected && 'task' in this.selected ? this.selected.task : undefined;
  }

  /** The delivery of the selected task or group, or a selected plan's only one. */
  get delivery(): DeliveryView | undefined {
    const [row, deliveries] = [this.selected, this.plan?.deliveries ?? []];
    if (row?.kind === 'plan') return deliveries.length === 1 ? deliveries[0] : undefined;
    const task = row?.kind === 'group' ? row.tasks[0] : this.task;
    return deliveries.find(({ id }) => id === task?.delivery);
  }

  get section(): DeliveryView | undefined {
    if (this.selected?.kind === 'plan') return this.delivery;
    return this.selected?.kind === 'group' ? this.selected.section : undefined;
  }

  get instance() {
    return this.selected?.kind === 'instance' ? this.selected.instance : undefined;
  }

  get planner() {
    return this.selected?.kind === 'planner' ? this.selected.planner : undefined;
  }

  get isInPlan(): boolean {
    return this.selected !== undefined && 'plan' in this.selected;
  }

  get hasSeveralPlans(): boolean {
    return this.groups.size > 1;
  }

  /** The selection stays on its row, wherever that has moved. */
  update({ plan: chosen, plans, planners, instances }: Snapshot): void {
    // A plan that appears by itself must not take the next key from the row that it was meant for.
    const keepsSelection = this.chosen === undefined && instances.some(({ id }) => id === this.instance?.id);
    const isNewPlan = chosen?.path !== this.chosen;
    // A run that ends folds, but not from under the selection.
    if (this.selected && 'parent' in this.selected) this.open.set(planRowId(this.selected.plan), true);
    this.chosen = chosen?.path;
    this.plan = plans.find(({ path }) => path === this.plan?.path) ?? chosen ?? plans[0] ?? null;
    this.groups = new Map(plans.map((plan) => [plan, this.groups.get(plan) ?? this.groupsAsDue(plan)]));
    [this.planners, this.instances] = [planners, instances];
    this.rebuild();
    if (isNewPlan && !keepsSelection) this.goTo(chosen);
  }

  /** Selects the task that the plan's work has reached, else its first row. */
  goTo(plan: PlanView | null): void {
    const task = plan && currentTask(plan);
    if (plan) this.reveal(plan, task ?? undefined);
    if (!task && !(plan && this.select(planRowId(plan)))) this.moveTo(0);
  }

  setSearch(search: string): void {
    const row = this.selected;
    this.search = search;
    this.rebuild();
    if (search) this.moveTo(this.rows.findIndex((one) => !('isOpen' in one)));
    else if (row && 'task' in row) this.reveal(row.plan, row.task);
  }

  select(id: string): boolean {
    const index = this.rows.findIndex((row) => row.id === id && row.kind !== 'separator');
    if (index >= 0) this.moveTo(index);
    return index >= 0;
  }

  /** Selects a row that a search may hide. */
  jumpTo(id: string): void {
    this.setSearch('');
    this.select(id);
  }

  reveal(plan: PlanView, task: TaskView | undefined): void {
    const group = task && this.groups.get(plan)?.find(({ tasks }) => tasks.includes(task));
    if (group) this.open.set(group.id, true);
    this.open.set(planRowId(plan), true);
    this.search = '';
    this.rebuild();
    if (task) this.select(taskRowId(plan, task));
  }

  move(by: number): void {
    this.moveTo(this.index + by);
    if (this.selected?.kind === 'separator') this.moveTo(this.index + (by < 0 ? -1 : 1));
  }

  /** Folding a row that has nothing open under it folds what holds it. */
  fold(isOpen: boolean): void {
    const row = this.selected;
    if (!row || !('plan' in row)) return;
    const own = 'task' in row ? taskRowId(row.plan, row.task) : row.id;
    const hasOpen = 'task' in row ? this.showsAgent(row.plan, row.task) : row.isOpen;
    const id = isOpen || hasOpen || row.kind === 'plan' ? own : row.parent;
    this.open.set(id, isOpen);
    this.rebuild();
    if (!isOpen) this.select(id);
  }

  /**
   * Chooses the rows in view, and says where they lie. Those of plans and planners stay, in up to half of the height. The others
   * scroll between them, as little as keeps the selection clear of the edges.
   */
  window(height: number): string {
    const pinned = new Set(this.rows.filter(({ kind }) => kind === 'plan' || kind === 'planner').slice(0, height >> 1));
    const others = this.rows.filter((row) => !pinned.has(row));
    const room = height - pinned.size;
    const at = this.rows.slice(0, this.index).filter((row) => !pinned.has(row)).length;
    const margin = Math.min(SCROLL_MARGIN, (room - 1) >> 1);
    this.top = clamp(clamp(this.top, at + margin - room + 1, at - margin), 0, others.length - room);
    const scrolled = new Set(others.slice(this.top, this.top + room));
    this.inView = this.rows.filter((row) => pinned.has(row) || scrolled.has(row));
    return position(this.top, room, others.length);
  }

  private moveTo(index: number): void {
    this.index = clamp(index, 0, this.rows.length - 1);
    if (this.selected && 'plan' in this.selected) this.plan = this.selected.plan;
  }

  /** As the work reaches a group it opens, unless the person has folded it. */
  private groupsAsDue(plan: PlanView): Group[] {
    const [groups, current] = [groupsOf(plan), currentTask(plan)];
    for (const { id, tasks } of groups) {
      const isDue = current ? tasks.includes(current) : id === groups[0]?.id;
      if (!this.open.has(id) && (isDue || tasks[0]?.stale)) this.open.set(id, true);
    }
    return groups;
  }

  private rebuild(): void {
    const { selected } = this;
    const planRows = [
      ...this.planners
        .filter(({ plan }) => this.matches(plan))
        .map((planner): Row => ({ kind: 'planner', id: plannerRowId(planner), planner })),
      ...[...this.groups].flatMap(([plan, groups]) => this.planRows(plan, groups)),
    ];
    const instanceRows = this.instances
      .filter(({ title, branch }) => this.matches(`${title} ${branch}`))
      .map((instance): Row => ({ kind: 'instance', id: instanceRowId(instance), instance }));
    if (planRows.length > 0 && instanceRows.length > 0) planRows.push({ kind: 'separator', id: 'separator' });
    this.rows = [...planRows, ...instanceRows];
    // A row that has gone leaves the selection in its own plan, so that the next key does not steer another run.
    const ids = [
      selected?.id,
      selected && 'task' in selected && taskRowId(selected.plan, selected.task),
      selected && 'plan' in selected && planRowId(selected.plan),
    ];
    if (!ids.some((id) => id && this.select(id))) this.move(0);
  }

  private planRows(plan: PlanView, groups: Group[]): Row[] {
    if (!this.hasSeveralPlans) return groups.flatMap((group) => this.groupRows(plan, group, false));
    const id = planRowId(plan);
    const isOpen = this.search !== '' || (this.open.get(id) ?? plan.mode === 'running');
    const isFound = this.matches(planLabel(plan));
    const [only] = groups.length === 1 && groups[0]?.tasks[0]?.group === null ? groups : [];
    const under = !isOpen
      ? []
      : only
        ? this.taskRows(plan, this.found(only, isFound), id)
        : groups.flatMap((group) => this.groupRows(plan, group, isFound));
    return isFound || under.length > 0 ? [{ kind: 'plan', id, plan, isOpen }, ...under] : [];
  }

  private groupRows(plan: PlanView, group: Group, isPlanFound: boolean): Row[] {
    const found = this.found(group, isPlanFound);
    if (found.length === 0) return [];
    const isOpen = this.search !== '' || this.open.get(group.id) === true;
    const section = plan.deliveries.find((delivery) => delivery.section === group.label);
    const row: Row = { ...group, kind: 'group', plan, parent: planRowId(plan), isOpen, section };
    return [row, ...this.taskRows(plan, isOpen ? found : [], group.id)];
  }

  private taskRows(plan: PlanView, tasks: TaskView[], parent: string): Row[] {
    return tasks.flatMap((task) => {
      const row: Row = { kind: 'task', id: taskRowId(plan, task), plan, parent, task };
      return this.showsAgent(plan, task) ? [row, { ...row, kind: 'agent', id: `agent ${row.id}` }] : [row];
    });
  }

  private found({ label, tasks }: Group, isPlanFound: boolean): TaskView[] {
    if (isPlanFound || this.matches(label)) return tasks;
    return tasks.filter((task) => this.matches(`T${task.address}: ${task.title}`));
  }

  private showsAgent(plan: PlanView, task: TaskView): boolean {
    return task.agent !== null && this.open.get(taskRowId(plan, task)) !== false;
  }

  private matches(text: string): boolean {
    return text.toLowerCase().includes(this.search.toLowerCase());
  }
}
