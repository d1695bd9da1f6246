import { mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { KliqueError, orElse } from '../errors.ts';
import { writeAtomic } from '../system/files.ts';
import { clip } from '../text/words.ts';

// The agent's side of the protocol. It runs on every hook, so it loads nothing heavy.

export const MAX_REPORT_BYTES = 1024 * 1024;
/** The file in the attempt's folder that holds the KLIQUE_MARK of its agent's processes. */
export const OWNER_FILE = 'owner';
/** The folder in the attempt's that the agent can write to. */
export const INBOX = 'inbox';
/** The file in it by which a sandboxed CLI asks the engine to give the worktree its own files back. */
export const ASK_BACK_FILE = 'give-back';
export const EVENT_PREFIX = 'event-';
/** The most characters that are kept of each text in an event, such as a prompt. */
export const MAX_EVENT_TEXT = 20_000;

export function statusesOf(role: string): readonly string[] {
  return role === 'implementer' || role === 'planner'
    ? ['complete', 'blocked', 'failed']
    : ['approved', 'needs-changes'];
}

interface ReportFields {
  summary: string;
  issues: string[];
  notes: string[];
  unverified: string[];
  fold?: string[];
  needs?: string[];
}

/** `klique report`. What is wrong with a report is said at once, while the agent can still put it right. */
export function writeReport(status: string, fields: ReportFields): void {
  const { KLIQUE_REPORT: path, KLIQUE_ROLE: role } = process.env;
  if (!path) {
    throw new KliqueError('klique report is for agents that klique has started, and KLIQUE_REPORT is not set.', '');
  }
  if (belongsToAnotherAgent(path)) {
    const cure = 'Leave KLIQUE_REPORT as klique set it, and report on your own work.';
    throw new KliqueError(`${path} is another agent's report.`, cure);
  }
  const allowed = role ? statusesOf(role) : [...statusesOf('implementer'), ...statusesOf('reviewer')];
  if (!allowed.includes(status)) {
    const cure = `Use one of: ${allowed.join(', ')}.`;
    throw new KliqueError(`"${status}" is not a status for the ${role ?? 'agent'}.`, cure);
  }
  if (fields.fold && (status !== 'needs-changes' || (role ?? 'final-reviewer') !== 'final-reviewer'))
    throw new KliqueError('--fold is for a final review that reports needs-changes.', 'Leave it out.');
  const text = JSON.stringify({ status, ...fields });
  if (Buffer.byteLength(text) > MAX_REPORT_BYTES) {
    throw new KliqueError('The report is over the limit of 1 MB.', 'Shorten it.');
  }
  mkdirSync(dirname(path), { recursive: true });
  writeAtomic(path, text);
}

/** `klique hook`. The files' names sort the events by time. */
export function writeEvent(payload: string): void {
  const { KLIQUE_REPORT: report } = process.env;
  if (!report || belongsToAnotherAgent(report)) return;
  writeAtomic(eventPath(dirname(report), Math.round(performance.timeOrigin * 1000)), withoutBulk(payload));
}

/** For a program that files many events. No two get the same time, since the files' names sort them by it. */
export function eventWriter(inbox: string): (event: object) => void {
  let micros = 0;
  return (event) => {
    micros = Math.max(micros + 1, Date.now() * 1000);
    writeAtomic(eventPath(inbox, micros), JSON.stringify(event));
  };
}

function eventPath(inbox: string, micros: number): string {
  return join(inbox, `${EVENT_PREFIX}${micros}-${process.pid}.json`);
}

/** The person, who may report by hand, has no KLIQUE_MARK. */
function belongsToAnotherAgent(report: string): boolean {
  const { KLIQUE_MARK: mark } = process.env;
  // The file cannot be read if an older klique launched the agent, or a sandbox hides it.
  return Boolean(mark) && orElse(() => readFileSync(join(dirname(report), '..', OWNER_FILE), 'utf8') !== mark, false);
}

/** A tool's output and a file's contents may hold secrets and run to megabytes, and klique has no use for them. */
function withoutBulk(payload: string): string {
  const bulk = ['tool_response', 'content', 'old_string', 'new_string', 'fileDiff', 'originalContent', 'newContent'];
  const shortened = (value: unknown) => (typeof value === 'string' ? clip(value, MAX_EVENT_TEXT) : value);
  return JSON.stringify(JSON.parse(payload), (key, value: unknown) =>
    bulk.includes(key) ? undefined : shortened(value),
  );
}
