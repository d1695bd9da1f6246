import { setTimeout as sleep } from 'node:timers/promises';

const CLOCK_MS = 5000;

/** Goes by the wall clock, since a limit also runs out while a laptop sleeps. */
export async function sleepUntil(untilMs: number, abort: AbortSignal): Promise<void> {
  while (Date.now() < untilMs) await sleep(Math.min(untilMs - Date.now(), CLOCK_MS), null, { signal: abort });
}
