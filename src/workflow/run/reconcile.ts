import { KliqueError } from '../../errors.ts';
import { slug } from '../../text/words.ts';
import { type Change, update } from '../change.ts';
import { type Allowed, withhold } from '../consent/edits.ts';
import { branchName, isClosedElsewhere } from '../delivery/deliveries.ts';
import type { OutlineDelivery, OutlineTask, Reading } from '../events.ts';
import { hasAgentAtWork } from '../next.ts';
import { isActive, isOpen } from '../queries.ts';
import { delivery as deliverySchema } from '../state/delivery.ts';
import { blank } from '../state/unions.ts';
import type { Delivery, Run, Task } from '../state.ts';
import { inspectionSettings } from '../task/alerts.ts';
import { insertExtra } from '../task/extra-tasks.ts';
import { flagEdited, followEdit } from '../task/plan-edits.ts';
import { lookAgain } from '../task/steps.ts';
import { newTask } from '../task/unstarted.ts';
import { keyOfTask, matchTasks } from './task-identity.ts';

/** Brings a run in line with the plan and the config as they are now. */
export function reconcile(change: Change, offered: Reading, allowed: Allowed = null): void {
  const { run } = change;
  const reading = withhold(change, offered, allowed);
  const known = [...run.tasks];
  const wasStale = known.filter(({ stale }) => stale);
  const begun = known
    .filter(({ work, built_from: text }) => work || text)
    .map((task) => ({ task, before: { ...task } }));
  const texts = new Map(known.filter(isOpen).map(({ key, fingerprint }) => [key, fingerprint]));
  const mayBeByAgent = change.runsOfCheckout.some(hasAgentAtWork);
  const inspectedWith = inspectionSettings(run);
  run.settings = reading.settings;
  const current = readDeliveries(run, reading.deliveries);
  const closed = current.filter(isClosedElsewhere).map(({ id }) => id);
  run.tasks = mergeTasks(known, reading.tasks, deliveryIdsOf(reading), closed);
  // A delivery that has left the plan stays for as long as a task or a job names it.
  const isNamed = ({ id }: Delivery) => run.job?.delivery === id || run.tasks.some((task) => task.delivery === id);
  run.deliveries = inOrder([...run.deliveries.filter((one) => !current.includes(one) && isNamed(one)), ...current]);

  for (const { task, before } of begun) followEdit(change, task, before);
  if (mayBeByAgent) flagEdited(change, texts);
  if (inspectionSettings(run) !== inspectedWith) withdrawAlertQuestions(change);

  const added = run.tasks.length - known.length;
  const removed = run.tasks.filter((task) => task.stale && !wasStale.includes(task)).length;
  if (known.length > 0 && added + removed > 0) change.record(null, { kind: 'plan_changed', added, removed });
}

/** Under other settings an alert may no longer stop anything. If it does, it is asked about again. */
function withdrawAlertQuestions(change: Change): void {
  const { run } = change;
  for (const task of run.tasks.filter(isActive)) if (task.work.question?.kind === 'alert') lookAgain(change, task);
  // A job that is dropped is still due, so it starts again.
  if (run.job?.question?.kind === 'alert') run.job = null;
}

/** Sections are known by their numbers, so one that has commits cannot hand its number to another. */
export function requireSameSections(run: Run, reading: Pick<Reading, 'tasks' | 'deliveries'>): void {
  const ids = deliveryIdsOf(reading);
  const known = run.tasks.filter(({ extra }) => !extra);
  const matches = matchTasks(known, reading.tasks);
  for (const { id, branch } of run.deliveries.filter(({ section }) => section !== null)) {
    const places = ids.filter((_, index) => matches[index]?.commit && matches[index].delivery === id);
    if (places.length === 0 || places.includes(id) || !ids.includes(id)) continue;
    throw new KliqueError(
      `The tasks that were built as PR ${id}, on ${branch}, are now in PR ${places[0]}, and other tasks have their number.`,
      'Give them their number back, and the new section an unused one. tasks.json can put it in any order.',
    );
  }
}

/** The plan's tasks with the progress of the known ones, which it edits, and after them those that it has lost. */
export function mergeTasks(
  all: readonly Task[],
  outline: readonly OutlineTask[],
  deliveryIds: readonly string[],
  closedSections?: readonly string[],
): Task[] {
  const known = all.filter(({ extra }) => !extra);
  const matches = matchTasks(known, outline);
  let lastKey = known.length;
  const current = outline.map(({ section: _, ...facts }, index) => {
    const delivery = deliveryIds[index] ?? matches[index]?.delivery ?? '1';
    const task = matches[index] ?? newTask({ ...facts, key: keyOfTask(++lastKey), delivery });
    if (closedSections && (task.closed_by ?? 'section') === 'section') {
      task.closed_by = closedSections.includes(delivery) ? 'section' : null;
    }
    update(task, { ...facts, stale: false, marked_done: facts.marked_done || task.closed_by !== null });
    if (task.is_folded) task.writes_files = false;
    if (!task.work && !task.commit && !task.carried)
      update(task, { delivery, phase: task.marked_done ? 'done' : 'planned' });
    task.moves_to = task.delivery === delivery ? null : delivery;
    if (task.phase === 'done') task.skipped = false;
    return task;
  });
  for (const task of all.filter(({ extra }) => extra)) insertExtra(current, task);
  const kept = new Set(matches);
  const lost = known.filter((task) => !kept.has(task));
  return [...current, ...lost.map((task) => update(task, { stale: true, moves_to: null }))];
}

/** Each task's delivery. One outside any PR section joins the one before. */
export function deliveryIdsOf({ tasks, deliveries }: Pick<Reading, 'tasks' | 'deliveries'>): string[] {
  let id = deliveries[0]?.id ?? '1';
  return tasks.map(({ section }) => {
    id = section ?? id;
    return id;
  });
}

function readDeliveries(run: Run, outline: readonly OutlineDelivery[]): Delivery[] {
  return outline.map(({ tracked, ...facts }, index) => {
    const known = run.deliveries.find(({ id }) => id === facts.id);
    const chained = { blocked_by: outline.slice(Math.max(0, index - 1), index).map(({ id }) => id) };
    const read = tracked && { ...tracked, is_tracked: true };
    if (known) return update(known, { ...facts, ...(!known.is_tracked && chained), ...read });
    const branch = branchName(run.topic, run.flags, facts, outline.length);
    const name = `${slug(branch.replace(/^klique\//, ''), 'work').slice(0, 40)}-${slug(facts.id, 'x')}`;
    return {
      ...blank(deliverySchema),
      marked: 'pending',
      ...facts,
      branch,
      worktree: `${run.worktrees}/${name}`,
      ...chained,
      ...read,
      // The start question names the one branch of a plan that has no sections.
      ...(facts.section === null && { named: true, base: { ...run.base } }),
    };
  });
}

/** Keeps the given order, except that each delivery comes after those that block it. */
function inOrder(deliveries: readonly Delivery[]): Delivery[] {
  const waiting = new Map(deliveries.map((delivery) => [delivery.id, delivery]));
  const ordered: Delivery[] = [];
  while (waiting.size > 0) {
    const all = [...waiting.values()];
    // tasks.json has no cycle, but what is remembered of an older one may make one with it.
    const ready = all.find(({ blocked_by: ids }) => !ids.some((id) => waiting.has(id))) ?? all[0];
    if (!ready) break;
    waiting.delete(ready.id);
    ordered.push(ready);
  }
  return ordered;
}
