import type { Failure } from '../adapter.ts';
import { causeOfStatus } from '../http-failure.ts';
import { excerpt, failed } from '../turn-states.ts';
import type { Entry, TurnError } from './rollout.ts';

const PLAN_LIMIT = 'usage_limit_exceeded';
const CAUSES = new Map<string, Failure['cause']>([
  [PLAN_LIMIT, 'limit'],
  ['rate_limit_exceeded', 'limit'],
  ['api_key_spend_limit_exceeded', 'limit'],
  ['project_spend_limit_exceeded', 'limit'],
  ['organization_spend_limit_exceeded', 'limit'],
  ['unauthorized', 'login'],
  ['server_overloaded', 'api'],
  ['policy_capacity_unavailable', 'api'],
  ['internal_server_error', 'api'],
  ['http_connection_failed', 'api'],
  ['response_stream_connection_failed', 'api'],
  ['response_stream_disconnected', 'api'],
  ['response_too_many_failed_attempts', 'api'],
  // Codex shortens the conversation when it is resumed.
  ['context_window_exceeded', 'api'],
]);
/** Codex gives a lost connection the kind `other`, so only the start of its message tells. */
const LOST_CONNECTION = /^(?:Error running [\w ]+: )?(?:stream disconnected before completion|request timed out)/;
const TRY_AGAIN = /try again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)\.$/i;
const MINUTE_MS = 60_000;

type End = Pick<Entry & { type: 'task_complete' }, 'atMs' | 'zoneMs'>;

/** Codex names an error's kind, either alone or with the HTTP status. `end` is the rollout's entry, if there is one. */
export function failureOf(
  { message, codex_error_info: info }: TurnError,
  entries: readonly Entry[],
  end?: End,
): Failure {
  const why = `stopped on an error (${excerpt(message, 200)})`;
  const [kind = '', detail] = typeof info === 'string' ? [info] : (Object.entries(info ?? {})[0] ?? []);
  // With credits, work goes on past a window that is used up. Then a passing 429 does not last until that resets.
  if (kind === PLAN_LIMIT) return failed(why, 'limit', resetOfWindows(entries) || (end && resetIn(message, end)));
  const status = detail?.http_status_code;
  if (status && status >= 400) return failed(why, causeOfStatus(status));
  return failed(why, LOST_CONNECTION.test(message) ? 'api' : CAUSES.get(kind));
}

/** A subscription has a short and a long usage window. Work can go on when all that are used up have reset. */
function resetOfWindows(entries: readonly Entry[]): number {
  const { primary, secondary } = entries.findLast((entry) => entry.type === 'token_count')?.rate_limits ?? {};
  const resets = [primary, secondary].map((window) => (window && window.used_percent >= 100 && window.resets_at) || 0);
  return Math.max(...resets) * 1000;
}

/** Some limits come with no window. The message has their end by Codex's own clock, with no seconds and no "today". */
function resetIn(message: string, { atMs, zoneMs }: End): number | undefined {
  const [, day, year, time] = TRY_AGAIN.exec(message) ?? [];
  if (!time || zoneMs === undefined) return undefined;
  const date = day ? `${day}${year}` : new Date(atMs + zoneMs).toJSON().slice(0, 10);
  return Date.parse(`${date} ${time} UTC`) - zoneMs + MINUTE_MS;
}
