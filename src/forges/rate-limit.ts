import * as z from 'zod';
import { sleepUntil } from '../system/wait.ts';
import { parseJson } from '../text/json.ts';
import type { ForgeContext } from './forge.ts';
import type { ApiResponse } from './response.ts';

const UNTOLD_WAIT_MS = 60_000;
const LEAST_WAIT_MS = 1000;
const MAX_TOTAL_WAIT_MS = 125 * 60_000;

const Words = z.object({ message: z.string().optional(), type: z.string().optional() });
const Refusal = Words.extend({ errors: z.array(Words).nullish().catch(null) });

export function isRateLimited({ status, headers, text }: ApiResponse): boolean {
  if (status === 429) return true;
  if (status !== 403 && status !== 200) return false;
  if (status === 403 && (headers['retry-after'] || headers['x-ratelimit-remaining'] === '0')) return true;
  const { message, errors } = Refusal.safeParse(parseJson(text)).data ?? {};
  // GraphQL refuses with a 200.
  const refusals = status === 200 ? (errors ?? []) : [{ message, type: undefined }];
  return refusals.some(({ type, message }) => type === 'RATE_LIMITED' || /rate limit/i.test(message ?? ''));
}

/** Sends a request, and again after each rate limit if the context wants that. Gives the last answer. */
export async function sendWithinLimits<T>(
  { onLimit, abort }: ForgeContext,
  forgeName: string,
  send: () => Promise<T>,
  responseOf: (sent: T) => ApiResponse | null,
): Promise<T> {
  const lastMs = Date.now() + MAX_TOTAL_WAIT_MS;
  for (let refusals = 0; ; refusals++) {
    const sent = await send();
    const response = responseOf(sent);
    if (!onLimit || !response || !isRateLimited(response)) return sent;
    // The least wait doubles too, in case a server keeps naming a time that has passed.
    const waitMs = Math.max(toldWaitMs(response) ?? UNTOLD_WAIT_MS * 2 ** refusals, LEAST_WAIT_MS * 2 ** refusals);
    const untilMs = Date.now() + waitMs;
    if (untilMs > lastMs) return sent;
    onLimit(untilMs, `${forgeName}'s ${/secondary rate/i.test(response.text) ? 'secondary ' : ''}rate limit`);
    await sleepUntil(untilMs, abort).finally(() => abort.throwIfAborted());
  }
}

function toldWaitMs({ headers }: ApiResponse): number | null {
  const { date = '', 'retry-after': after = '', 'x-ratelimit-reset': reset = '' } = headers;
  if (/^\d+$/.test(after)) return Number(after) * 1000;
  // Every answer of GitHub's has a reset time, which matters only when nothing remains.
  const isSpent = headers['x-ratelimit-remaining'] === '0' && /^\d+$/.test(reset);
  const endMs = Date.parse(after) || (isSpent && Number(reset) * 1000);
  // These times are on the server's clock.
  return endMs ? endMs - (Date.parse(date) || Date.now()) : null;
}
