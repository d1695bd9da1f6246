import * as z from 'zod';
import { parseJson } from '../text/json.ts';
import type { Failure } from './adapter.ts';
import { causeOfStatus, retryTime } from './http-failure.ts';
import { maybe } from './maybe.ts';
import { failed } from './turn-states.ts';

// Several CLIs can call one provider, and it refuses them all in the same way.

/** The names that OpenAI and Anthropic give a limit. In the middle of a stream there is no status to go by. */
const LIMIT_NAME = /usage_limit|rate_limit|insufficient_quota/;

const detailSchema = z.object({
  reason: maybe(z.string()),
  retryDelay: maybe(z.string().regex(/^[\d.]+s$/)),
  metadata: maybe(z.object({ quotaResetTimeStamp: z.string() })),
});
const errorSchema = z.object({
  type: maybe(z.string()),
  code: maybe(z.union([z.string(), z.number()])),
  message: maybe(z.string()),
  /** A ChatGPT plan's, in seconds since 1970. */
  resets_at: maybe(z.number()),
  /** Google's. */
  details: maybe(z.array(detailSchema)),
});
const bodySchema = z.union([z.object({ error: errorSchema }).transform(({ error }) => error), errorSchema]);
type ApiError = z.infer<typeof errorSchema>;

interface Refusal {
  atMs: number;
  status?: number;
  headers?: Record<string, string>;
  /** A text with the JSON that the API answered somewhere in it. */
  body?: string;
}

/** `unanswered` is the cause of a refusal with neither a status nor the name of a limit. */
export function failureOfRefusal(why: string, refusal: Refusal, unanswered?: Failure['cause']): Failure {
  const error = errorIn(refusal.body ?? '');
  return failed(why, causeOf(error, refusal.status, unanswered), resetOf(error, refusal));
}

/** Google's SDK wraps the API's JSON in the message of another error, unless it came as application/json. */
function errorIn(text: string): ApiError {
  const error = bodySchema.safeParse(parseJson(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1))).data;
  return error?.message ? { ...error, ...errorIn(error.message) } : (error ?? {});
}

function causeOf({ type, code, details = [] }: ApiError, status?: number, unanswered?: Failure['cause']) {
  // Google refuses a bad key with 400.
  if (details.some(({ reason }) => reason === 'API_KEY_INVALID')) return 'login';
  if (LIMIT_NAME.test(`${type} ${code}`)) return 'limit';
  const http = status || (typeof code === 'number' && code);
  return http ? causeOfStatus(http) : unanswered;
}

/** The first time that is still to come, from the most exact source to the least. */
function resetOf({ resets_at: resetsAt = 0, details = [] }: ApiError, { headers = {}, atMs }: Refusal) {
  const usedUp = ['primary', 'secondary'].filter((name) => Number(headers[`x-codex-${name}-used-percent`]) >= 100);
  return [
    resetsAt * 1000,
    ...details.map(({ metadata }) => Date.parse(metadata?.quotaResetTimeStamp ?? '')),
    ...details.map(({ retryDelay = '' }) => retryTime(retryDelay.slice(0, -1), atMs)),
    retryTime(headers['retry-after'] ?? '', atMs),
    Math.max(...usedUp.map((name) => Number(headers[`x-codex-${name}-reset-at`]) * 1000)),
    Number(headers['anthropic-ratelimit-unified-reset']) * 1000,
  ].find((ms = 0) => ms > atMs);
}
