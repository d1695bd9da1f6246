import { count, slug } from '../text/words.ts';
import type { Change } from './change.ts';
import type { OutlineTask, Reading } from './events.ts';
import { matchTasks } from './identity.ts';

import { isActive } from './queries.ts';
import type { ActiveTask, Delivery, Flags, Run, Task, TaskFacts } from './state.ts';
import { proceed } from './steps.ts';
import { nameOf } from './wording.ts';

/** Brings a run in line with the plan and the config as they are now. */
export function reconcile(change: Change, reading: Reading): void {
  const { run } = change;
  const known = [...run.tasks];
  const wasStale = known.filter(({ stale }) => stale);
  const active = known.filter(isActive).map((task) => ({ task, before: { ...task } }));
  run.settings = reading.settings;
  run.tasks = mergeTasks(known, reading.tasks, assignDeliveries(run, reading.tasks));
  run.deliveries = run.deliveries.filter(({ id }) => run.tasks.some((task) => task.delivery === id));

  for (const { task, before } of active) followEdit(change, task, before);

  const added = run.tasks.length - known.length;
  const removed = run.tasks.filter((task) => task.stale && !wasStale.includes(task)).length;
  if (known.length > 0 && added + removed > 0) {
    change.record('note', null, `The plan changed: ${count(added, 'task')} added, ${removed} removed.`);
  }
}

/** Keeps an open question true to a task that was edited under it. */
function followEdit(change: Change, task: ActiveTask, before: TaskFacts): void {
  const { work } = task;
  if (!work.question || task.stale) return;
  if (work.question.kind === 'task_gate' && task.fingerprint !== before.fingerprint) {
    change.record('note', task, `Task ${task.address}: its text changed after its review, so it is reviewed again.`);
    Object.assign(work, { standing: 'open', passed: [], reviews: [] });
    proceed(change, task);
    return;
  }
  if (nameOf(task) === nameOf(before)) return;
  const commands = /(klique (?:diff|attach|task \w+) )([^\s"]+)/g;
  work.question.text = work.question.text
    .replace(nameOf(before), () => nameOf(task))
    .replace(commands, (whole, command: string, address: string) =>
      address === before.address ? command + task.address : whole,
    );
}

/** The plan's tasks with the progress of the known ones, which it edits, and after them those that it has lost. */
export function mergeTasks(
  known: readonly Task[],
  outline: readonly OutlineTask[],
  deliveryIds: readonly string[],
): Task[] {
  const matches = matchTasks(known, outline);
  let lastKey = known.length;
  const current = outline.map(({ section: _, ...facts }, index) => {
    const delivery = deliveryIds[index] ?? matches[index]?.delivery ?? '1';
    const task = matches[index] ?? {
      ...facts,
      ...UNSTARTED,
      key: `t${++lastKey}`,
      delivery,
      unverified: [],
      overrides: [],
    };
    Object.assign(task, facts, { stale: false });
    if (!task.work && !task.commit) Object.assign(task, { delivery, phase: task.marked_done ? 'done' : 'planned' });
    if (task.phase === 'done') task.skipped = false;
    return task;
  });
  const kept = new Set(matches);
  return [...current, ...known.filter((task) => !kept.has(task)).map((task) => Object.assign(task, { stale: true }))];
}

export function branchName(topic: string, flags: Flags, section: string | null, sectionCount: number): string {
  const suffix = section === null ? '' : `-pr-${slug(section, 'x')}`;
  if (flags.branch) return sectionCount > 1 ? flags.branch + suffix : flags.branch;
  return `klique/${slug(topic, 'plan')}${suffix}`;
}

/** The plan's PR sections in order, or one null when it has none. */
export function sectionsOf(tasks: readonly OutlineTask[]): (string | null)[] {
  const sections = [...new Set(tasks.flatMap(({ section }) => section ?? []))];
  return sections.length > 0 ? sections : [null];
}

const UNSTARTED = {
  phase: 'planned',
  stale: false,
  skipped: false,
  done_by_hand: false,
  verify_attempts: 0,
  last_verify_result: null,
  started_at: null,
  completed_at: null,
  commit: null,
  summary: null,
  work: null,
} as const satisfies Partial<Task>;

/** Makes the deliveries that are missing, and returns each task's. One outside any PR section joins the one before. */
function assignDeliveries(run: Run, tasks: readonly OutlineTask[]): string[] {
  const sections = sectionsOf(tasks);
  const wanted = sections.map((section): Delivery => {
    const id = section ?? '1';
    const branch = branchName(run.topic, run.flags, section, sections.length);
    const worktree = `${run.worktrees}/${slug(branch.replace(/^klique\//, ''), 'work').slice(0, 40)}-${slug(id, 'x')}`;
    const known = run.deliveries.find((delivery) => delivery.id === id);
    return known ?? { id, branch, worktree, tip: null, red_at_base: null, deferred: null };
  });
  run.deliveries = [...run.deliveries.filter((delivery) => !wanted.includes(delivery)), ...wanted];
  let id = sections[0] ?? '1';
  return tasks.map(({ section }) => {
    id = section ?? id;
    return id;
  });
}
