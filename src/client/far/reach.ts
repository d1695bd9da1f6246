import { unlessRefused } from '../../errors.ts';
import { mayBeStale, readFarRuns } from '../../store/far-runs.ts';
import { type Environment, runEnvironment } from '../../system/environment/environment.ts';
import { thisCaller } from '../../system/processes/caller.ts';
import { Connection } from '../connection/connection.ts';
import type { Context } from '../context.ts';

/** With the start of an engine, a host that does not answer costs a command less than a second. */
export const BRIEF_MS = 600;
export const PATIENT_MS = 10_000;

/** Whether the engine should be asked to bring the copies of the far runs up to date. An agent's command may not ask. */
function mayReach({ home }: Context): boolean {
  return Object.values(readFarRuns(home).runs).some(mayBeStale) && thisCaller().tags.length === 0;
}

/** What ssh and its like run in. No run gets it. */
export function transportEnv({ env }: Context): Environment {
  return env ?? runEnvironment();
}

/** Whatever goes wrong with this, the copies can still be shown as they are. */
export async function refreshFarRuns(context: Context, waitMs: number, open?: Connection): Promise<void> {
  await unlessRefused(async () => {
    if (!mayReach(context)) return;
    const engine = open ?? (await Connection.open(context));
    await engine
      .tell('reachSites', { wait_ms: waitMs, env: transportEnv(context) })
      .finally(() => open || engine.close());
  });
}
