import type { Failure } from '../adapter.ts';
import { causeOfStatus, failed } from '../http-failure.ts';
import { excerpt } from '../turn-states.ts';
import type { Entry, TurnError } from './rollout.ts';

const CAUSES = new Map<string, Failure['cause']>([
  ['usage_limit_exceeded', 'limit'],
  ['rate_limit_exceeded', 'limit'],
  ['unauthorized', 'login'],
  ['server_overloaded', 'api'],
  ['internal_server_error', 'api'],
  ['http_connection_failed', 'api'],
  ['response_stream_connection_failed', 'api'],
  ['response_stream_disconnected', 'api'],
  ['response_too_many_failed_attempts', 'api'],
]);

/** Codex names an error's kind, either alone or with the HTTP status. */
export function failureOf({ message, codex_error_info: info }: TurnError, entries: readonly Entry[]): Failure {
  const [kind = '', detail] = typeof info === 'string' ? [info] : (Object.entries(info ?? {})[0] ?? []);
  const status = detail?.http_status_code;
  const cause = status && status >= 400 ? causeOfStatus(status) : CAUSES.get(kind);
  return failed(`stopped on an error (${excerpt(message, 200)})`, cause, resetOf(entries));
}

/** A subscription has a short and a long usage window. Work can go on when all that are used up have reset. */
function resetOf(entries: readonly Entry[]): number {
  const { primary, secondary } = entries.findLast((entry) => entry.type === 'token_count')?.rate_limits ?? {};
  const resets = [primary, secondary].map((window) => (window && window.used_percent >= 100 && window.resets_at) || 0);
  return Math.max(...resets) * 1000;
}
