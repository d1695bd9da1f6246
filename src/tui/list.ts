import type { DeliveryView, Snapshot, TaskView } from '../client/views/index.ts';
import { clamp } from './frame.ts';
import { type Group, groupsOf, instanceRowId, isUnfinished, type Row, taskRowId } from './rows.ts';

const SCROLL_MARGIN = 2;

/** The left side: which rows there are, which is selected, and which are in view. */
export class List {
  rows: Row[] = [];
  /** While there is a search, only what matches is listed, folded or not. */
  search = '';
  top = 0;
  hasUnfinished = false;
  private index = 0;
  private groups: Group[] = [];
  private deliveries: DeliveryView[] = [];
  private instances: Snapshot['instances'] = [];
  private plan: string | undefined;
  /** The groups and tasks that have been opened or folded. */
  private open = new Map<string, boolean>();

  get selected(): Row | undefined {
    return this.rows[this.index];
  }

  get task(): TaskView | undefined {
    return this.selected && 'task' in this.selected ? this.selected.task : undefined;
  }

  /** The delivery of the selected task or group. */
  get delivery(): DeliveryView | undefined {
    const task = this.selected?.kind === 'group' ? this.selected.tasks[0] : this.task;
    return this.deliveries.find(({ id }) => id === task?.delivery);
  }

  get section(): DeliveryView | undefined {
    return this.selected?.kind === 'group' ? this.selected.section : undefined;
  }

  get instance() {
    return this.selected?.kind === 'instance' ? this.selected.instance : undefined;
  }

  /** The selection stays on its row, wherever that has moved. */
  update({ plan, instances }: Snapshot): void {
    const isNewPlan = plan?.path !== this.plan;
    // A plan that appears by itself must not take the next key from the instance that it was meant for.
    const keepsSelection = this.plan === undefined && instances.some(({ id }) => id === this.instance?.id);
    if (isNewPlan) [this.open, this.search] = [new Map(), keepsSelection ? this.search : ''];
    this.plan = plan?.path;
    this.groups = groupsOf(plan?.tasks ?? []);
    this.deliveries = plan?.deliveries ?? [];
    this.instances = instances;
    this.hasUnfinished = plan !== null && (plan.hasMore || plan.tasks.some(isUnfinished));
    const current = plan?.tasks.find(({ activity, blocked }) => activity && !blocked) ?? plan?.tasks.find(isUnfinished);
    // As the work reaches a group it opens, unless the person has folded it.
    for (const { id, tasks } of this.groups) {
      const isDue = current ? tasks.includes(current) : id === this.groups[0]?.id;
      if (!this.open.has(id) && (isDue || tasks[0]?.stale)) this.open.set(id, true);
    }
    this.rebuild();
    if (isNewPlan && !keepsSelection && !(current && this.select(taskRowId(current)))) this.index = 0;
  }

  setSearch(search: string): void {
    const { task } = this;
    this.search = search;
    this.rebuild();
    const firstMatch = this.rows.findIndex(({ kind }) => kind !== 'group');
    if (search) this.index = Math.max(0, firstMatch);
    else if (task) this.reveal(task);
  }

  select(id: string): boolean {
    const index = this.rows.findIndex((row) => row.id === id && row.kind !== 'separator');
    if (index >= 0) this.index = index;
    return index >= 0;
  }

  reveal(task: TaskView): void {
    const group = this.groups.find(({ tasks }) => tasks.some(({ key }) => key === task.key));
    if (group) this.open.set(group.id, true);
    this.search = '';
    this.rebuild();
    this.select(taskRowId(task));
  }

  move(by: number): void {
    this.index = clamp(this.index + by, 0, this.rows.length - 1);
    if (this.selected?.kind === 'separator') this.index += by < 0 ? -1 : 1;
  }

  /** Folding a row that has nothing open under it folds what holds it. */
  fold(isOpen: boolean): void {
    const row = this.selected;
    if (!row || row.kind === 'instance' || row.kind === 'separator') return;
    const id = row.kind === 'group' ? row.id : isOpen || this.showsAgent(row.task) ? taskRowId(row.task) : row.group;
    this.open.set(id, isOpen);
    this.rebuild();
    if (!isOpen) this.select(id);
  }

  /** The rows in view, scrolled as little as keeps the selection clear of the edges. */
  window(height: number): Row[] {
    const margin = Math.min(SCROLL_MARGIN, (height - 1) >> 1);
    const wanted = clamp(this.top, this.index + margin - height + 1, this.index - margin);
    this.top = clamp(wanted, 0, this.rows.length - height);
    return this.rows.slice(this.top, this.top + height);
  }

  private rebuild(): void {
    const { selected, task } = this;
    const planRows = this.groups.flatMap((group) => this.rowsOf(group));
    const instanceRows = this.instances
      .filter(({ title, branch }) => this.matches(`${title} ${branch}`))
      .map((instance): Row => ({ kind: 'instance', id: instanceRowId(instance), instance }));
    if (planRows.length > 0 && instanceRows.length > 0) planRows.push({ kind: 'separator', id: 'separator' });
    this.rows = [...planRows, ...instanceRows];
    if (!(selected && this.select(selected.id)) && !(task && this.select(taskRowId(task)))) this.move(0);
  }

  private rowsOf(group: Group): Row[] {
    const { id, label, tasks } = group;
    const found = this.matches(label) ? tasks : tasks.filter((task) => this.matches(`T${task.address}: ${task.title}`));
    if (found.length === 0) return [];
    const isOpen = this.search !== '' || this.open.get(id) === true;
    const section = this.deliveries.find((delivery) => delivery.section === label);
    const rows: Row[] = [{ ...group, kind: 'group', isOpen, section }];
    for (const task of isOpen ? found : []) {
      rows.push({ kind: 'task', id: taskRowId(task), group: id, task });
      if (this.showsAgent(task)) rows.push({ kind: 'agent', id: `agent ${task.key}`, group: id, task });
    }
    return rows;
  }

  private showsAgent(task: TaskView): boolean {
    return task.agent !== null && this.open.get(taskRowId(task)) !== false;
  }

  private matches(text: string): boolean {
    return text.toLowerCase().includes(this.search.toLowerCase());
  }
}
