import * as z from 'zod';
import { KliqueError } from '../errors.ts';
import { parseJson } from '../text/json.ts';
import { oneLine } from '../text/printable.ts';
import { clip, duration } from '../text/words.ts';
import { withoutCredentials } from './address.ts';
import type { ForgeContext } from './forge.ts';

/** What a forge's API said. */
export interface Answer {
  status: number;
  text: string;
}

const REQUEST_LIMIT_MS = 120_000;

const Refusal = z.object({
  message: z.string().optional(),
  errors: z.array(z.union([z.string(), z.looseObject({ message: z.string().optional() })])).nullish(),
});

/** Gives one request a time limit. An abort of the whole job stays an abort. */
export async function inTime<T>(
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

export function isSuccess({ status }: Answer): boolean {
  return status >= 200 && status < 300;
}

export function withQuery(path: string, query: string): string {
  return `${path}${path.includes('?') ? '&' : '?'}${query}`;
}

export function dataOf<T>(answer: Answer, schema: z.ZodType<T>, what: string): T {
  const parsed = schema.safeParse(parseJson(answer.text));
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new KliqueError(
    `klique does not understand the answer to ${what} (${issue?.path.join('.') || 'the whole'}: ${issue?.message}).`,
    'Check "forge" and "forge_url" in the config, or set "pr_command".',
    1,
  );
}

/** Why the forge refused, in its own words and on one line. */
export function reasonOf(answer: Answer): string {
  const { message, errors } = Refusal.safeParse(parseJson(answer.text)).data ?? {};
  const details = (errors ?? []).map((error) =>
    typeof error === 'string' ? error : (error.message ?? JSON.stringify(error)),
  );
  const words = clip(oneLine(withoutCredentials([message, ...details].filter(Boolean).join(': '))), 400);
  return words ? `HTTP ${answer.status}, ${words}` : `HTTP ${answer.status}`;
}

/** For a look that is only a help. An abort or a fault of klique's still ends the job. */
export async function orNull<T>(look: Promise<T>): Promise<T | null> {
  try {
    return await look;
  } catch (error) {
    if (error instanceof KliqueError) return null;
    throw error;
  }
}
