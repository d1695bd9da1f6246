import * as z from 'zod';
import { KliqueError, unlessRefused } from '../errors.ts';
import { parseJson } from '../text/json.ts';
import { oneLine } from '../text/printable.ts';
import { clip, duration } from '../text/words.ts';
import { withoutCredentials } from './address.ts';
import type { ForgeContext } from './forge.ts';

/** What a forge's API said. */
export interface ApiResponse {
  status: number;
  /** By their names in lower case. */
  headers: Partial<Record<string, string>>;
  text: string;
}

const REQUEST_LIMIT_MS = 120_000;

const Refusal = z.object({
  message: z.string().optional(),
  errors: z.array(z.union([z.string(), z.looseObject({ message: z.string().optional() })])).nullish(),
});

/** Gives one request a time limit. An abort of the whole job stays an abort. */
export async function withTimeLimit<T>(
  context: Pick<ForgeContext, 'abort' | 'timeoutMs'>,
  who: string,
  request: (abort: AbortSignal) => Promise<T>,
): Promise<T> {
  context.abort.throwIfAborted();
  const limitMs = Math.min(context.timeoutMs, REQUEST_LIMIT_MS);
  const timeout = AbortSignal.timeout(Math.ceil(limitMs));
  try {
    return await request(AbortSignal.any([context.abort, timeout]));
  } catch (error) {
    context.abort.throwIfAborted();
    if (!timeout.aborted) throw error;
    throw new KliqueError(`${who} did not answer within ${duration(limitMs)}.`, 'Check the network, then retry.', 1);
  }
}

export function isSuccess({ status }: ApiResponse): boolean {
  return status >= 200 && status < 300;
}

export function withQuery(path: string, query: string): string {
  return `${path}${path.includes('?') ? '&' : '?'}${query}`;
}

export function parseResponse<T>(response: ApiResponse, schema: z.ZodType<T>, what: string): T {
  const parsed = schema.safeParse(parseJson(response.text));
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new KliqueError(
    `klique does not understand the answer to ${what} (${issue?.path.join('.') || 'the whole'}: ${issue?.message}).`,
    'Check "forge" and "forge_url" in the config, or set "pr_command".',
    1,
  );
}

/** Why the forge refused, in its own words and on one line. */
export function refusalReason(response: ApiResponse): string {
  const { message, errors } = Refusal.safeParse(parseJson(response.text)).data ?? {};
  const details = (errors ?? []).map((error) =>
    typeof error === 'string' ? error : (error.message ?? JSON.stringify(error)),
  );
  const words = clip(oneLine(withoutCredentials([message, ...details].filter(Boolean).join(': '))), 400);
  return words ? `HTTP ${response.status}, ${words}` : `HTTP ${response.status}`;
}

/** Turns a failure into null, for a request that is optional. An abort or a bug in klique is still thrown. */
export function orNull<T>(request: Promise<T>): Promise<T | null> {
  return unlessRefused(() => request);
}
