import type { PaneRef } from '../commands/dialog.ts';
import type { Project } from '../project.ts';
import type { DeliveryRef } from '../views/subject.ts';
import type { FarClient } from './far-client.ts';

/**
 * The client that has a far run's worktrees and panes, or null where this one can answer. Its copy and the fetched
 * commits serve for all but a task that is under way, once the run has finished or its host cannot be reached.
 */
export async function farOwner(project: Project, ref: PaneRef | DeliveryRef): Promise<FarClient | null> {
  if (ref.kind !== 'task' && ref.kind !== 'delivery') return null;
  const record = project.stored.far.runs[ref.plan];
  const run = record && project.runOf(ref.plan)?.run;
  if (!record || !run?.far) return null;
  const isUnderWay = ref.kind === 'task' && run.tasks.some(({ key, work }) => key === ref.key && work);
  if (!isUnderWay && (!record.is_moving || run.far.unreachable)) return null;
  return new (await import('./far-client.ts')).FarClient(project, record, ref);
}
