import type { DeliveryView, Snapshot, TaskView } from '../client/views/index.ts';
import { clamp } from './frame.ts';
import { buildRows, type Group, groupsOf, isUnfinished, type Row, taskRowId } from './rows.ts';

const SCROLL_MARGIN = 2;

/** The left side: which rows there are, which is selected, and which are in view. */
export class List {
  rows: Row[] = [];
  search = '';
  top = 0;
  hasUnfinished = false;
  private index = 0;
  private groups: Group[] = [];
  private deliveries: DeliveryView[] = [];
  private instances: Snapshot['instances'] = [];
  private plan: string | undefined;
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
    if (search)
      this.index = Math.max(
        0,
        this.rows.findIndex(({ kind }) => kind !== 'group'),
      );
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
    const ownsAgent =
      row.kind !== 'group' && (isOpen || (row.task.agent && this.open.get(taskRowId(row.task)) !== false));
    const id = row.kind === 'group' ? row.id : ownsAgent ? taskRowId(row.task) : row.group;
    this.open.set(id, isOpen);
    this.rebuild();
    if (!isOpen) this.select(id);
  }

  /** The rows in view, scrolled as little as keeps the selection clear of the edges. */
  window(height: number): Row[] {
    const margin = Math.min(SCROLL_MARGIN, (height - 1) >> 1);
    this.top = clamp(
      clamp(this.top, this.index + margin - height + 1, this.index - margin),
      0,
      Math.max(0, this.rows.length - height),
    );
    return this.rows.slice(this.top, this.top + height);
  }

  private rebuild(): void {
    const { selected, task } = this;
    const { groups, deliveries, instances, open, search } = this;
    this.rows = buildRows({ groups, deliveries, instances, open, search });
    if (!(selected && this.select(selected.id)) && !(task && this.select(taskRowId(task)))) this.move(0);
  }
}
