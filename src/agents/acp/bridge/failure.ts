import { RequestError } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { messageOf } from '../../../errors.ts';
import type { Failure } from '../../adapter.ts';
import { causeOfStatus } from '../../http-failure.ts';
import { maybe } from '../../maybe.ts';
import { excerpt, failed } from '../../turn-states.ts';

const AUTH_REQUIRED = -32000;

/** The values of `errorKind`, as Claude's ACP adapter gives them. */
const KINDS: Record<string, Failure['cause']> = {
  rate_limit: 'limit',
  authentication_failed: 'login',
  overloaded: 'api',
  server_error: 'api',
};

const WHAT = { limit: 'reached a usage limit', api: 'got an API error', login: 'is not logged in' };

const text = maybe(z.string());
const dataSchema = z.object({ errorKind: text, status: maybe(z.number()), details: text, message: text }).catch({});

/** What the agent's error means. `otherwise` completes "The agent ..." for one with no known cause. */
export function failureOf(error: unknown, otherwise: string): Failure {
  if (!(error instanceof RequestError)) return failureWith(messageOf(error), undefined, otherwise);
  const { errorKind = '', status, details, message } = dataSchema.parse(error.data);
  const reason = details || message || text.parse(error.data) || error.message.replace(/^Internal error: /, '');
  // The protocol's own codes are negative. Some agents put the HTTP status there, and some at the start of the reason.
  const http = status ?? (error.code > 0 ? error.code : Number(/^\d{3}\b/.exec(reason)?.[0]));
  const ofKind = Object.hasOwn(KINDS, errorKind) ? KINDS[errorKind] : undefined;
  const cause = error.code === AUTH_REQUIRED ? 'login' : (ofKind ?? causeOfStatus(http));
  return failureWith(reason, cause, otherwise);
}

export function failureWith(reason: string, cause: Failure['cause'], otherwise: string): Failure {
  return failed(`${cause ? WHAT[cause] : otherwise}: ${excerpt(reason, 300)}`, cause);
}
