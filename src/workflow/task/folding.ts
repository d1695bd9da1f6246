import { type Change, update } from '../change.ts';
import { deliveryOf, tasksOf } from '../delivery/deliveries.ts';
import type { AgentObservation } from '../events.ts';
import { isFinalReview, isInMaintenance } from '../queries.ts';
import type { Fold } from '../state/delivery.ts';
import type { ActiveTask, Delivery, Run, Task } from '../state.ts';

// A fold moves a task's change of some files into the earlier commits that it mends, before any is pushed.

/** A task takes part in one fold, so none can lead to another without end. Maintenance does not rewind. */
export function mayFold(run: Run, task: Task): boolean {
  const delivery = deliveryOf(run, task);
  if (task.is_folded || delivery.fold || isInMaintenance(run)) return false;
  return tasksOf(run, delivery).some(({ commit }) => commit);
}

/** Whether the final reviewer named this file, or a folder above it, for the task that mends its findings. */
export function isToFold({ extra }: Task, path: string): boolean {
  const named = extra?.assignment?.kind === 'findings' ? (extra.assignment.fold ?? []) : [];
  return named.some((one) => `${path}/`.startsWith(`${one}/`));
}

/** The person may be asked before the final review's findings become a task, so its `--fold` is kept until then. */
export function keepFoldPaths(task: ActiveTask, { status }: AgentObservation): void {
  if (!isFinalReview(task) || status.kind !== 'reported') return;
  const inside = `${task.work.worktree}/`;
  task.fold_paths = (status.report.fold ?? []).map((path) =>
    (path.startsWith(inside) ? path.slice(inside.length) : path).replace(/^\.\/|\/$/g, ''),
  );
}

/** What the fold has for the task's commit. It has nothing once the person has rewritten that. */
export function foldOf({ fold }: Delivery, { key, commit }: Task): Fold['commits'][number] | undefined {
  return fold?.commits.find((one) => one.key === key && one.commit === commit);
}

/** The task's commit is coming off its branch. Returns what is to be replayed, if the fold has a part for it. */
export function takeFolded(change: Change, task: Task): Fold['commits'][number] | undefined {
  const { run } = change;
  const delivery = deliveryOf(run, task);
  const [{ fold }, own] = [delivery, foldOf(delivery, task)];
  if (!fold || !own || own.part === 'between') return own;
  update(task, { is_folded: true, writes_files: false });
  if (own.part === 'source') {
    const targets = run.tasks.filter(({ key }) => fold.commits.some((one) => one.key === key && one.part === 'target'));
    change.record(task, { kind: 'folded', paths: fold.paths, into: targets.map(({ address }) => address) });
  }
  return own;
}
