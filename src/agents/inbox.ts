import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { KliqueError } from '../errors.ts';
import { dropFile } from '../shell/files.ts';

// The agent's side of the protocol. It runs on every hook, so it loads nothing heavy.

export const MAX_REPORT_BYTES = 1024 * 1024;
export const REPORT_FILE = 'report.json';
export const EVENT_PREFIX = 'event-';

export function statusesOf(role: string): readonly string[] {
  return role === 'implementer' || role === 'planner'
    ? ['complete', 'blocked', 'failed']
    : ['approved', 'needs-changes'];
}

export interface ReportFields {
  summary: string;
  issues: string[];
  notes: string[];
  unverified: string[];
}

/** `klique report`. What is wrong with a report is said at once, while the agent can still put it right. */
export function writeReport(status: string, fields: ReportFields): void {
  const { KLIQUE_REPORT: path, KLIQUE_ROLE: role } = process.env;
  if (!path) {
    throw new KliqueError('klique report is for agents that klique has started, and KLIQUE_REPORT is not set.', '');
  }
  const allowed = role ? statusesOf(role) : [...statusesOf('implementer'), ...statusesOf('reviewer')];
  if (!allowed.includes(status)) {
    throw new KliqueError(
      `"${status}" is not a status for the ${role ?? 'agent'}.`,
      `Use one of: ${allowed.join(', ')}.`,
    );
  }
  const text = JSON.stringify({ status, ...fields });
  if (Buffer.byteLength(text) > MAX_REPORT_BYTES) {
    throw new KliqueError('The report is over the limit of 1 MB.', 'Shorten it.');
  }
  mkdirSync(dirname(path), { recursive: true });
  dropFile(path, text);
}

/** `klique hook`. The name sorts events by time. */
export function writeEvent(payload: string): void {
  const { KLIQUE_REPORT: report } = process.env;
  if (!report) return;
  const micros = Math.round(performance.timeOrigin * 1000);
  dropFile(join(dirname(report), `${EVENT_PREFIX}${micros}-${process.pid}.json`), withoutBulk(payload));
}

/** A tool's output may hold secrets and run to megabytes, and klique has no use for it. */
function withoutBulk(payload: string): string {
  const bulk = ['tool_response', 'content', 'old_string', 'new_string'];
  return JSON.stringify(JSON.parse(payload, (key, value: unknown) => (bulk.includes(key) ? undefined : value)));
}
