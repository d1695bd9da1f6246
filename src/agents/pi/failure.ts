import type { Failure } from '../adapter.ts';
import { failureOfRefusal } from '../refusal.ts';
import { excerpt } from '../turn-states.ts';
import type { PiEvent } from './events.ts';

/** Null unless the last reply since the last prompt is an error. */
export function failureIn(events: readonly PiEvent[]): Failure | null {
  const turn = events.slice(events.findLastIndex(({ type }) => type === 'prompt') + 1);
  const replies = turn.flatMap((event, index) => (event.type === 'reply' ? { ...event, index } : []));
  const [reply, previous] = replies.toReversed();
  if (!reply?.error) return null;

  // The overflow is not what stopped it. pi tells nothing but the error's text about the request for a summary.
  const uncompacted = turn.slice(reply.index).find((event) => event.type === 'uncompacted');
  if (uncompacted)
    return failureOfRefusal(whyOf(uncompacted.error), { ...uncompacted, body: uncompacted.error }, 'api');

  const exchange = turn.slice((previous?.index ?? -1) + 1, reply.index);
  const refusal = exchange.findLast((event) => event.type === 'refusal');
  // A request lost its connection or its stream. Or pi tried again before it got to one, as when it renews a login offline.
  const mayPass = exchange.some(({ type }) => type === 'request') || !!previous?.error;
  const { atMs, error: body } = reply;
  return failureOfRefusal(whyOf(body), { atMs, body, ...refusal }, mayPass ? 'api' : undefined);
}

function whyOf(error: string): string {
  return `stopped on an error (${excerpt(error, 200)})`;
}
