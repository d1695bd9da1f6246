import { isDeepStrictEqual } from 'node:util';
import { unlessRefused } from '../../errors.ts';
import { isOutOfSpace } from '../../store/disk-space.ts';
import { archivedRun } from '../../store/state-file.ts';
import type { Environment } from '../../system/environment/environment.ts';
import { stampOf } from '../../system/files.ts';
import type { Action } from '../../workflow/events.ts';
import { inQueueOrder, isBuilt, queueWaits, runsBelow } from '../../workflow/queue/order.ts';
import type { Run } from '../../workflow/state.ts';
import type { Runs } from '../loop/runs.ts';

/** By run, since a finished one is a file of its own, and this is asked at every event. */
const archives = new Map<string, { stamp: string; isBuilt: boolean }>();

/** Tells one queued run that its turn has come, or what it now waits for. That event calls this again, for the next. */
export function moveQueues(runs: Runs): void {
  const all = Object.entries(runs.unfinished);
  const queued = all.filter(([, { mode }]) => mode === 'queued');
  for (const [plan, run] of all) {
    const [below] = runsBelow(run, run.queue?.stack_on ? runsIn(runs, run.repo) : []);
    // A new run may yet be declined, and give its plan the earlier one back.
    if (below && !below.is_new && below.id !== run.queue?.stack_on?.id) {
      tell(runs, plan, { type: 'below_replaced', id: below.id });
      return;
    }
  }
  const finished = new Map(
    queued.flatMap(([, { queue }]) => (queue?.stack_on ? archived(runs, queue.stack_on.id) : [])),
  );
  for (const repo of new Set(queued.map(([, run]) => run.repo))) {
    const waits = queueWaits(runsIn(runs, repo), finished);
    for (const [plan, { id, queue }] of queued) {
      const wait = waits.get(id);
      // A headless run's environment may be on its way back.
      if (wait === undefined || (wait ? isDeepStrictEqual(wait, queue?.wait) : !runs.environments.get(id))) continue;
      tell(runs, plan, { type: 'queue_moved', wait });
      return;
    }
  }
}

function tell(runs: Runs, plan: string, action: Action): void {
  try {
    runs.dispatch(plan, action);
  } catch (error) {
    // The engine tries again at its next look.
    if (!isOutOfSpace(error)) throw error;
  }
}

export function runsIn(runs: Runs, repo: string): Run[] {
  return Object.values(runs.unfinished).filter((run) => run.repo === repo);
}

function archived({ home, stored }: Runs, id: string): [id: string, isBuilt: boolean][] {
  if (stored.list().find((listed) => listed.id === id)?.mode !== 'finished') return [];
  const stamp = stampOf(home.run(id, 'run.json'));
  if (archives.get(id)?.stamp !== stamp) {
    const run = unlessRefused(() => archivedRun(home, id));
    archives.set(id, { stamp, isBuilt: Boolean(run && isBuilt(run)) });
  }
  return [[id, archives.get(id)?.isBuilt ?? false]];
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
