import * as z from 'zod';
import { readEnds } from '../../system/files.ts';
import { statsOf } from '../../system/folders.ts';
import { parseJson } from '../../text/json.ts';
import type { Failure } from '../adapter.ts';
import { causeOfStatus } from '../http-failure.ts';
import { matching } from '../json-lines.ts';
import { excerpt, failed } from '../turn-states.ts';

const TAIL_BYTES = 256 * 1024;

const CAUSES = new Map<string, Failure['cause']>([
  ['rate_limit', 'limit'],
  ['server_error', 'api'],
  ['overloaded', 'api'],
  ['authentication_failed', 'login'],
  ['oauth_org_not_allowed', 'login'],
]);

const params = z
  .object({ rate_limit_info: z.object({ resetsAt: z.number().positive().max(1e11) }) })
  .optional()
  .catch(undefined);
/** A reply, or the note that stands in for one after an API error. The transcript and the output spell it differently. */
const replySchema = z.object({
  type: z.literal('assistant'),
  error: z.string().optional(),
  apiErrorStatus: z.number().nullish().catch(null),
  apiErrorParams: params,
  api_error_params: params,
});

const promptSchema = z.object({ promptId: z.string() });

/** Claude Code names most errors itself. For the rest, such as a 408, the HTTP status tells. */
export function failureOf(error = 'unknown', status?: number | null, resetMs?: number): Failure {
  const cause = error === 'unknown' ? causeOfStatus(status ?? 0) : CAUSES.get(error);
  const what = { limit: 'reached a usage limit', login: 'was refused its login', api: 'stopped on an API error' };
  return failed(`${what[cause ?? 'api']} (${error})`, cause, resetMs);
}

/** The failure that the last reply in these lines stands for. Null when it is a normal reply. */
function lastFailureIn(lines: readonly unknown[], status?: number | null): Failure | null {
  const reply = [...matching(replySchema, lines)].at(-1);
  if (!reply?.error) return null;
  const resetSeconds = (reply.apiErrorParams ?? reply.api_error_params)?.rate_limit_info.resetsAt;
  return failureOf(reply.error, reply.apiErrorStatus ?? status, resetSeconds && resetSeconds * 1000);
}

/** For a headless agent. With no screen to quote, the person would otherwise have to find its words in the JSON. */
export function failureInResult(output: readonly unknown[], status?: number | null, words?: string): Failure {
  const failure = lastFailureIn(output, status) ?? failed('ended with an error');
  return words ? { ...failure, why: `${failure.why}: ${excerpt(words, 300)}` } : failure;
}

/** The failure that the transcript has after the prompt `promptId`. Only the end of the file is read. */
export function readFailure(transcript: string | undefined, promptId: string | undefined): Failure | null {
  if (!transcript || !statsOf(transcript)?.isFile()) return null;
  const lines = readEnds(transcript, 0, TAIL_BYTES).split('\n').map(parseJson);
  const prompts = lines.map((line) => promptSchema.safeParse(line).data?.promptId);
  const at = prompts.findLastIndex(Boolean);
  return at < 0 || prompts[at] === promptId ? lastFailureIn(lines.slice(at + 1)) : null;
}
