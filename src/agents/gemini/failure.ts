import { join } from 'node:path';
import * as z from 'zod';
import { readEnds } from '../../system/files.ts';
import { statsOf } from '../../system/folders.ts';
import { parseJson } from '../../text/json.ts';
import type { Failure } from '../adapter.ts';
import { causeOfStatus, failed, retryTime } from '../http-failure.ts';
import { INBOX } from '../inbox.ts';
import { matching } from '../json-lines.ts';
import { excerpt } from '../turn-states.ts';

// No hook tells of an API error, but telemetry does. That runs to 100 KB a request, so it goes through a pipe, and only
// these lines of each record are kept.
const FIELDS = String.raw`^    "(event\.name|event\.timestamp|error|status_code)": `;
const FILTER = `mkfifo -m 600 "$1"; grep --line-buffered -E '${FIELDS}' <> "$1" >> "$2" 2> /dev/null & shift 2; exec "$@"`;
const LOG_FILE = 'gemini-api.log';
const TAIL_BYTES = 100_000;
/** The HTTP statuses that can be told from Gemini CLI's exit status, which keeps only their low byte. */
const EXIT_STATUSES = [401, 408, 429, 500, 502, 503, 504];

const recordSchema = z.object({
  'event.name': z.enum(['gemini_cli.api_error', 'gemini_cli.api_response']),
  'event.timestamp': z.iso.datetime().transform(Date.parse),
  /** The JSON that the API answered with, if there was an answer. */
  error: z.string().default(''),
  status_code: z.number().optional().catch(undefined),
});
const bodySchema = z.object({
  error: z.object({
    code: z.number(),
    details: z.array(z.object({ reason: z.string().optional(), retryDelay: z.string().optional() })).default([]),
  }),
});

/** The telemetry settings, and the command with the pipe's reader started before it. */
export function withApiLog(argv: readonly string[], folder: string) {
  const outfile = join(folder, 'gemini-telemetry');
  return {
    argv: ['/bin/sh', '-c', FILTER, 'klique', outfile, join(folder, LOG_FILE), ...argv],
    telemetry: { enabled: true, target: 'local', outfile, logPrompts: false, traces: false },
  };
}

/** The errors since the API last answered, oldest first. Telemetry delivers them up to 5 s late. */
export function readLastErrors(folder: string) {
  const path = [folder, join(folder, INBOX)].map((one) => join(one, LOG_FILE)).find((one) => statsOf(one)?.isFile());
  const text = path ? readEnds(path, 0, TAIL_BYTES) : '';
  const chunks = text.split(/^(?= +"event\.name")/m).map((lines) => lines.trim().replace(/,?\n/g, ','));
  const parsed = chunks.map((fields) => parseJson(`{${fields.replace(/,$/, '')}}`));
  const records = [...matching(recordSchema, parsed)];
  return records
    .slice(records.findLastIndex((record) => record['event.name'] === 'gemini_cli.api_response') + 1)
    .map((record) => ({ atMs: record['event.timestamp'], status: record.status_code, message: record.error }));
}

export function failureOf({ atMs, status, message }: { atMs: number; status?: number; message: string }): Failure {
  const found = parseJson(message);
  const { code = status, details = [] } =
    bodySchema.safeParse(Array.isArray(found) ? found[0] : found).data?.error ?? {};
  const why = `stopped on an API error (${code ?? 'no answer'})`;
  // The Gemini API refuses a bad key with 400.
  if (details.some(({ reason }) => reason === 'API_KEY_INVALID')) return failed(why, 'login');
  const seconds = details.map(({ retryDelay = '' }) => /^([\d.]+)s$/.exec(retryDelay)?.[1]).find(Boolean) ?? '';
  return failed(why, code === undefined ? 'api' : causeOfStatus(code), retryTime(seconds, atMs));
}

/** With no telemetry, the error's type and the exit status are the only signs of the cause. */
export function failureOfExit(type: string, exitCode: number | null): Failure {
  const status = type.endsWith('QuotaError') ? 429 : EXIT_STATUSES.find((code) => code % 256 === exitCode);
  if (status) return failed(`stopped on an API error (${status})`, causeOfStatus(status));
  return failed(`stopped on an error (${excerpt(type, 60)})`);
}
