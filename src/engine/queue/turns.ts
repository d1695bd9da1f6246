import { isDeepStrictEqual } from 'node:util';
import { isOutOfSpace } from '../../store/disk-space.ts';
import type { Environment } from '../../system/environment/environment.ts';
import { inQueueOrder, queueWaits } from '../../workflow/queue/order.ts';
import type { Runs } from '../loop/runs.ts';

/** Tells one queued run that its turn has come, or what it now waits for. That event calls this again, for the next. */
export function moveQueues(runs: Runs): void {
  const all = Object.entries(runs.unfinished);
  const queued = all.filter(([, { mode }]) => mode === 'queued');
  for (const repo of new Set(queued.map(([, run]) => run.repo))) {
    const finished = new Set(runs.stored.list().flatMap(({ id, mode }) => (mode === 'finished' ? id : [])));
    const waits = queueWaits(
      all.flatMap(([, run]) => (run.repo === repo ? run : [])),
      finished,
    );
    for (const [plan, { id, queue }] of queued) {
      const wait = waits.get(id);
      // A headless run's environment may be on its way back.
      if (wait === undefined || (wait ? isDeepStrictEqual(wait, queue?.wait) : !runs.environments.get(id))) continue;
      try {
        runs.dispatch(plan, { type: 'queue_moved', wait });
      } catch (error) {
        // The engine tries again at its next look.
        if (!isOutOfSpace(error)) throw error;
      }
      return;
    }
  }
}

/** After a reboot, resuming one run of a checkout resumes its whole queue, with that command's environment. */
export async function resumeQueue(runs: Runs, repo: string, env: Environment): Promise<void> {
  const all = Object.entries(runs.unfinished).flatMap(([plan, run]) => (run.repo === repo ? { plan, run } : []));
  for (const { plan, run } of inQueueOrder(all)) {
    if (run.mode !== 'queued' && !run.queue?.is_interrupted) continue;
    if (!runs.environments.get(run.id)) await runs.environments.set(run.id, env, run.flags.headless);
    if (runs.unfinished[plan]?.queue?.is_interrupted) runs.dispatch(plan, { type: 'queue_resumed' });
  }
}
