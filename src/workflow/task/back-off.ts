/** With the default back-off, an API error is waited out for an hour, and a limit with no stated end for seven. */
const MAX_TRIES = { api: 6, limit: 18 };
const MAX_BACK_OFF = 30;
// The two clocks may differ.
const RESET_MARGIN_MS = 2000;

/** When to try an agent again after a limit or an API error. Null when `tries` waits have been enough. */
export function retryTime(
  { cause, resetMs }: { cause: 'limit' | 'api'; resetMs: number | null },
  { tries, firstWaitMs, nowMs }: { tries: number; firstWaitMs: number; nowMs: number },
): number | null {
  if (tries >= MAX_TRIES[cause]) return null;
  const backOffMs = nowMs + firstWaitMs * Math.min(2 ** tries, MAX_BACK_OFF);
  if (resetMs === null || resetMs <= nowMs) return backOffMs;
  // An API may say "in 30 s" all night, as Google's does of a day's quota. That must not use up the tries in minutes.
  return Math.max(resetMs + RESET_MARGIN_MS, tries > 0 ? backOffMs : 0);
}
