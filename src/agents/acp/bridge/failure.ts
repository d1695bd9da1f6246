import { RequestError } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { messageOf } from '../../../errors.ts';
import type { Failure } from '../../adapter.ts';
import { causeOfStatus, failed } from '../../http-failure.ts';
import { excerpt } from '../../turn-states.ts';

const AUTH_REQUIRED = -32000;

/** The values of `errorKind`, as Claude's ACP adapter gives them. */
const KINDS: Record<string, Failure['cause']> = {
  rate_limit: 'limit',
  authentication_failed: 'login',
  overloaded: 'api',
  server_error: 'api',
};

const WHAT = { limit: 'reached a usage limit', api: 'got an API error', login: 'is not logged in' };

const maybe = <T>(schema: z.ZodType<T>) => schema.optional().catch(undefined);
const dataSchema = z
  .object({ errorKind: maybe(z.string()), status: maybe(z.number()), details: maybe(z.string()) })
  .catch({});

/** What the agent's error means. `otherwise` completes "The agent ..." for one with no known cause. */
export function failureOf(error: unknown, otherwise: string): Failure {
  if (!(error instanceof RequestError)) return failureWith(messageOf(error), undefined, otherwise);
  const { errorKind = '', status, details } = dataSchema.parse(error.data);
  // The protocol's own codes are negative. Some agents put the HTTP status there, and some at the start of the details.
  const http = status ?? (error.code > 0 ? error.code : Number(/^\d{3}\b/.exec(details ?? '')?.[0]));
  const ofKind = Object.hasOwn(KINDS, errorKind) ? KINDS[errorKind] : undefined;
  const cause = error.code === AUTH_REQUIRED ? 'login' : (ofKind ?? causeOfStatus(http));
  return failureWith(details ?? error.message, cause, otherwise);
}

export function failureWith(text: string, cause: Failure['cause'], otherwise: string): Failure {
  return failed(`${cause ? WHAT[cause] : otherwise}: ${excerpt(text, 300)}`, cause);
}
