import { join } from 'node:path';
import * as z from 'zod';
import { readEnds } from '../../system/files.ts';
import { statsOf } from '../../system/folders.ts';
import { parseJson } from '../../text/json.ts';
import type { Failure } from '../adapter.ts';
import { causeOfStatus } from '../http-failure.ts';
import { INBOX } from '../inbox.ts';
import { matching } from '../json-lines.ts';
import { failureOfRefusal } from '../refusal.ts';
import { excerpt, failed } from '../turn-states.ts';

// No hook tells of an API error, but telemetry does. That runs to 100 KB a request, so it goes through a pipe, and only
// these lines of each record are kept.
const FIELDS = String.raw`^    "(event\.name|event\.timestamp|error|status_code)": `;
const FILTER = `mkfifo -m 600 "$1"; grep --line-buffered -E '${FIELDS}' <> "$1" >> "$2" 2> /dev/null & shift 2; exec "$@"`;
const LOG_FILE = 'gemini-api.log';
const TAIL_BYTES = 100_000;
/** The HTTP statuses that can be told from Gemini CLI's exit status, which keeps only their low byte. */
const EXIT_STATUSES = [401, 408, 429, 499, 500, 502, 503, 504];
const API_ERROR = 'gemini_cli.api_error';
const API_RESPONSE = 'gemini_cli.api_response';
/** Gemini CLI has given up on replies that were empty, malformed or cut off. */
const NO_USABLE_REPLY = 'gemini_cli.chat.content_retry_failure';
// Gemini CLI tries ten times in under four minutes. For some errors it then starts over without end, and it sleeps
// for up to five minutes each time if the API says so.
const MAX_ERRORS = 10;
const MAX_RETRYING_MS = 300_000;

const recordSchema = z.object({
  'event.name': z.enum([API_ERROR, API_RESPONSE, NO_USABLE_REPLY]),
  'event.timestamp': z.iso.datetime().transform(Date.parse),
  /** The JSON that the API answered with, if there was an answer. */
  error: z.string().default(''),
  status_code: z.number().optional().catch(undefined),
});

type ApiError = { atMs: number; status?: number; body: string };

/** The telemetry settings, and the command with the pipe's reader started before it. */
export function withApiLog(argv: readonly string[], folder: string) {
  const outfile = join(folder, 'gemini-telemetry');
  return {
    argv: ['/bin/sh', '-c', FILTER, 'klique', outfile, join(folder, LOG_FILE), ...argv],
    telemetry: { enabled: true, target: 'local', outfile, logPrompts: false, traces: false },
  };
}

/** The errors since the API last answered, oldest first. Telemetry delivers them up to 5 s late. */
export function readLastErrors(folder: string): ApiError[] {
  const path = [folder, join(folder, INBOX)].map((one) => join(one, LOG_FILE)).find((one) => statsOf(one)?.isFile());
  const text = path ? readEnds(path, 0, TAIL_BYTES) : '';
  const chunks = text.split(/^(?= +"event\.name")/m).map((lines) => lines.trim().replace(/,?\n/g, ','));
  const parsed = chunks.map((fields) => parseJson(`{${fields.replace(/,$/, '')}}`));
  const records = [...matching(recordSchema, parsed)];
  const last = records.slice(records.findLastIndex((record) => record['event.name'] === API_RESPONSE) + 1);
  // An API error in the middle of a stream is followed by that other record too, and says more.
  const answered = last.filter((record) => record['event.name'] === API_ERROR);
  return (answered.length > 0 ? answered : last).map((record) => ({
    atMs: record['event.timestamp'],
    status: record.status_code,
    body: record.error,
  }));
}

/** Gemini CLI has retried for long enough, and klique does the waiting from here. */
export function hasRetriedEnough(errors: readonly ApiError[]): boolean {
  return errors.length > MAX_ERRORS || (errors.at(-1)?.atMs ?? 0) - (errors[0]?.atMs ?? 0) > MAX_RETRYING_MS;
}

export function failureOf(error: ApiError): Failure {
  return failureOfRefusal(`stopped on an API error (${error.status ?? 'no usable answer'})`, error, 'api');
}

/** With no telemetry, the error's type and the exit status are the only signs of the cause. */
export function failureOfExit(type: string, exitCode: number | null): Failure {
  const status = type.endsWith('QuotaError') ? 429 : EXIT_STATUSES.find((code) => code % 256 === exitCode);
  if (status) return failed(`stopped on an API error (${status})`, causeOfStatus(status));
  return failed(`stopped on an error (${excerpt(type, 60)})`);
}
