import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

const CLOCK_MS = 5000;

/** Goes by the wall clock, since a limit also runs out while a laptop sleeps. */
export async function sleepUntil(untilMs: number, abort: AbortSignal): Promise<void> {
  while (Date.now() < untilMs) await sleep(Math.min(untilMs - Date.now(), CLOCK_MS), null, { signal: abort });
}

/** Asks until there is an answer. Null when the time is up. */
export async function poll<T>(limitMs: number, everyMs: number, signal: AbortSignal | undefined, ask: () => T) {
  for (const end = performance.now() + limitMs; performance.now() < end; await sleep(everyMs, null, { signal })) {
    const answer = await ask();
    if (answer) return answer;
  }
  return null;
}

/** Unlike `Promise.all`, it fails only when both have ended, so that nothing is still at work once a lock is closed. */
export async function both<A, B>(first: Promise<A>, second: Promise<B>): Promise<[A, B]> {
  await Promise.allSettled([first, second]);
  return [await first, await second];
}

/** Does work that blocks this thread once `started` has got its programs going, so that the two overlap. */
export async function meanwhile<T>(started: Promise<T>, work: () => unknown): Promise<T> {
  return (await both(started, nextTurn().then(work)))[0];
}
