import { msOf } from '../../text/time.ts';
import type { Change } from '../change.ts';
import type { AgentStatus } from '../events.ts';
import type { Run, State } from '../state.ts';
import { retryTime } from './back-off.ts';

/** When an agent's command may next be started. A run counts its own tries, and shares a usage limit with the others. */

export function limitOf(change: Change, command: string): { until_ms: number; why: string } | undefined {
  const [own, shared] = [change.run.limits[command], change.sharedLimits[keyOf(change.run, command)]];
  return (shared?.until_ms ?? 0) > (own?.until_ms ?? 0) ? shared : own;
}

/** Keeps the command from being started for a while. False when it has been waited for often enough. */
export function noteLimit(change: Change, command: string, limited: AgentStatus & { kind: 'limited' }): boolean {
  const { run } = change;
  const { what, cause } = limited;
  const nowMs = msOf(change.at);
  const last = run.limits[command];
  const lastTries = last && (last.cause ?? cause) === cause ? last.tries : 0;
  // Tasks side by side meet the same outage, and that is one try.
  const tries = last && last.until_ms > nowMs ? Math.max(0, lastTries - 1) : lastTries;
  const untilMs = retryTime(limited, { tries, firstWaitMs: run.settings.retry_seconds * 1000, nowMs });
  if (untilMs === null) return false;
  const limit = { until_ms: Math.max(untilMs, last?.until_ms ?? 0), why: what };
  run.limits[command] = { ...limit, tries: tries + 1, cause };
  if (cause === 'limit') change.sharedLimits[keyOf(run, command)] = limit;
  return true;
}

export function forgetLimit(change: Change, command: string): void {
  delete change.run.limits[command];
  delete change.sharedLimits[keyOf(change.run, command)];
}

export function forgetLimits(change: Change): void {
  const { run, sharedLimits } = change;
  run.limits = {};
  for (const key of Object.keys(sharedLimits)) if (key.startsWith(keyOf(run, ''))) delete sharedLimits[key];
}

/** The plans that have this run's login, and a task that waits for a usage limit which the login's runs share. */
export function waitingWithLogin({ plans, limits = {} }: State, run: Run): string[] {
  const own = keyOf(run, '');
  if (!Object.keys(limits).some((key) => key.startsWith(own))) return [];
  const waits = ({ tasks }: Run) => tasks.some(({ work }) => work?.step.kind === 'agent' && work.step.wait);
  return Object.entries(plans).flatMap(([plan, other]) => (keyOf(other, '') === own && waits(other) ? plan : []));
}

/** A run whose login is not known shares with no other. */
function keyOf({ login, id }: Run, command: string): string {
  return `${login || id} ${command}`;
}
