import { existsSync, rmSync } from 'node:fs';
import { sectionsOf } from '../../project/plans/outline.ts';
import { tasksJsonPath, writeTasksJson } from '../../project/trackers/tasks-json/tasks-json.ts';
import { writeAtomic } from '../../system/files.ts';
import { keyOfDelivery } from '../../workflow/delivery/deliveries.ts';
import type { JobResult } from '../../workflow/events.ts';
import type { Delivery } from '../../workflow/state.ts';
import type { RunWorktree } from '../loop/op.ts';

/** A job of its own, so that `completed` is written only once the state knows of the pull request. */
export async function record(op: RunWorktree): Promise<JobResult> {
  writeStatus(op, 'completed');
  return { kind: 'recorded' };
}

export function writeStatus(op: RunWorktree, status: Delivery['marked']): void {
  const { run, delivery, source, note } = op;
  const { path, plan } = source();
  const sections = sectionsOf(plan);
  if (!sections.some(({ id }) => id === delivery.id)) return;
  if (!existsSync(path)) {
    if (status === 'completed') writeAtomic(missedFlagOf(op, delivery), '');
    note(
      `Your checkout lacks ${run.name} now, so its tasks.json does not say that PR ${delivery.id} is ${status} yet.`,
    );
    return;
  }
  // Only statuses that were never written to the file are written now. A status that the person has set back stays.
  const isNew = !existsSync(tasksJsonPath(path));
  const missed = run.deliveries.filter(
    (other) => existsSync(missedFlagOf(op, other)) || (isNew && other.marked === 'completed'),
  );
  const changes = [...missed.map(({ id }) => ({ id, status: 'completed' as const })), { id: delivery.id, status }];
  for (const change of changes.filter(({ id }) => sections.some((section) => section.id === id))) {
    writeTasksJson(path, run.repo, sections, change, new Date());
  }
  for (const other of missed) rmSync(missedFlagOf(op, other), { force: true });
}

function missedFlagOf({ home, run }: RunWorktree, { id }: Delivery): string {
  return home.run(run.id, `${keyOfDelivery(id)}.unrecorded`);
}
