import { existsSync } from 'node:fs';
import { sectionsOf } from '../../store/outline.ts';
import { tasksJsonPath, writeTasksJson } from '../../trackers/tasks-json.ts';
import type { JobResult } from '../../workflow/events.ts';
import type { Delivery } from '../../workflow/state.ts';
import type { Op } from '../ops/op.ts';

/** A job of its own, so that `completed` is written only once the state knows of the pull request. */
export async function record(op: Op): Promise<JobResult> {
  writeStatus(op, 'completed');
  return { kind: 'recorded' };
}

export function writeStatus({ run, delivery, source, note }: Op, status: Delivery['marked']): void {
  const { path, plan } = source();
  const sections = sectionsOf(plan);
  if (!sections.some(({ id }) => id === delivery.id)) return;
  if (!existsSync(path)) {
    note(
      `Your checkout lacks ${run.name} now, so its tasks.json does not say that PR ${delivery.id} is ${status} yet.`,
    );
    return;
  }
  // The file may have been deleted, or out of reach, when these were delivered.
  const isNew = !existsSync(tasksJsonPath(path));
  const missed = run.deliveries.filter((other) => other.record === 'done' || (isNew && other.marked === 'completed'));
  const changes = [...missed.map(({ id }) => ({ id, status: 'completed' as const })), { id: delivery.id, status }];
  for (const change of changes.filter(({ id }) => sections.some((section) => section.id === id))) {
    writeTasksJson(path, run.repo, sections, change, new Date());
  }
}
