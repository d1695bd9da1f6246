import type { Failure } from './adapter.ts';

const CAUSES: Record<number, Failure['cause']> = { 401: 'login', 408: 'api', 429: 'limit', 499: 'api' };

/** The headers that tell when a limit ends. The others are not written down, since they may hold a secret. */
export const LIMIT_HEADERS = [
  'retry-after',
  'anthropic-ratelimit-unified-reset',
  'x-codex-primary-used-percent',
  'x-codex-primary-reset-at',
  'x-codex-secondary-used-percent',
  'x-codex-secondary-reset-at',
];

/** What an HTTP status from a model's API means, whichever CLI got it. Undefined for a refusal that is final. */
export function causeOfStatus(status: number): Failure['cause'] {
  return status >= 500 ? 'api' : CAUSES[status];
}

/** When a Retry-After header that came at `atMs` lets work go on. It holds seconds or a date, which may be past. */
export function retryTime(header: string, atMs: number): number | undefined {
  const resetMs = /^[\d.]+$/.test(header) ? atMs + Math.ceil(Number(header) * 1000) : Date.parse(header);
  return resetMs > atMs ? resetMs : undefined;
}
