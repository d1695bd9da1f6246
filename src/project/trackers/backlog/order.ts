import { KliqueError } from '../../../errors.ts';
import { findCycle } from '../../../plan/graph/cycles.ts';
import type { IndexRow, PlanIndex } from '../indexed/plan-index.ts';
import type { Board, Card } from './board.ts';

/** A task of the plan, on the board. */
export interface PlannedTask {
  key: string;
  /** A subtask that the table does not name borrows its parent's line. */
  row: IndexRow;
  card: Card | null;
  phase: number | null;
  /** The keys of the plan's tasks that must come first. */
  after: string[];
  /** Ids of the other tasks that it depends on. */
  outside: string[];
}

/**
 * The plan's tasks and their subtasks. Each is the one that backlog would list first, by priority and then id, among
 * the ready tasks of the earliest phase. Status plays no part, so the order holds as tasks get done.
 */
export function plannedTasks(index: PlanIndex, board: Board): PlannedTask[] {
  const { tasks, families } = collectTasks(index, board);
  for (const task of tasks.values()) {
    for (const id of task.card?.file.fields.list('dependencies') ?? []) {
      if (tasks.has(board.keyOf(id))) task.after.push(board.keyOf(id));
      else task.outside.push(id);
    }
  }
  const waits = new Map([...tasks].map(([key, { after }]) => [key, after]));
  const cycle = findCycle(waits)?.map((key) => tasks.get(key)?.row.id);
  if (cycle) {
    const cause = `${index.name}: the dependencies of its tasks make a cycle: ${cycle.join(' → ')}.`;
    throw new KliqueError(cause, 'Take one out with: backlog task edit ID --depends-on IDS');
  }
  // The order that parents and subtasks imply gives way to the dependencies that the tasks state.
  const imply = (task: PlannedTask, key: string) => {
    if (!reaches(waits, key, task.key)) task.after.push(key);
  };
  for (const [parent, child] of families) {
    for (const key of [...parent.after]) imply(child, key);
    child.outside.push(...parent.outside);
  }
  for (const [parent, child] of families) imply(parent, child.key);

  const waiting = [...tasks.values()].sort(
    (a, b) =>
      (a.phase ?? -1) - (b.phase ?? -1) ||
      board.rankOf(a.card) - board.rankOf(b.card) ||
      a.key.localeCompare(b.key, 'en', { numeric: true }),
  );
  const placed = new Map<string, PlannedTask>();
  while (waiting.length > 0) {
    const ready = waiting.findIndex(({ after }) => after.every((key) => placed.has(key)));
    for (const task of waiting.splice(ready, 1)) placed.set(task.key, task);
  }
  return [...placed.values()];
}

function collectTasks(index: PlanIndex, board: Board) {
  const tasks = new Map<string, PlannedTask>();
  const add = (row: IndexRow): PlannedTask => {
    const [key, card] = [board.keyOf(row.id), board.card(row.id)];
    const earlier = tasks.get(key)?.row.line;
    if (earlier) {
      throw new KliqueError(`${index.name}:${row.line}: ${row.id} is also on line ${earlier}.`, 'List each task once.');
    }
    const labels = card?.file.fields.list('labels').map((label) => label.toLowerCase()) ?? [];
    const labelled = index.phases.flatMap(({ id }, at) => (labels.includes(`phase-${id.toLowerCase()}`) ? [at] : []));
    const phase = row.phase !== null && labelled.includes(row.phase) ? row.phase : (labelled[0] ?? row.phase);
    const task = { key, row, card, phase, after: [], outside: [] };
    tasks.set(key, task);
    return task;
  };
  for (const row of index.rows) add(row);
  const subtasks = board.subtasks();
  const families: [PlannedTask, PlannedTask][] = [];
  // The loop also meets the tasks that it adds.
  for (const parent of tasks.values()) {
    for (const id of subtasks.get(parent.key) ?? []) {
      const row = { ...parent.row, id, name: '', edgeCases: '', status: null, needsInfo: false, phase: parent.phase };
      const isWanted = parent.card?.location !== 'archived';
      const child = tasks.get(board.keyOf(id)) ?? (isWanted ? add(row) : null);
      if (child) families.push([parent, child]);
    }
  }
  return { tasks, families };
}

function reaches(waits: ReadonlyMap<string, readonly string[]>, from: string, to: string): boolean {
  const found = new Set([from]);
  for (const key of found) for (const next of waits.get(key) ?? []) found.add(next);
  return found.has(to);
}
