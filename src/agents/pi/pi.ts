import { oneLine } from '../../text/printable.ts';
import { clip } from '../../text/words.ts';
import type { Adapter, Failure, Observed, Turn } from '../adapter.ts';
import { matching } from '../json-lines.ts';
import { type PiEvent, piEventSchema, usageEventSchema } from './events.ts';
import { launchPi } from './launch.ts';
import { trustProblem } from './trust.ts';

const STILL_MS = 2000;
const START_UP_MS = 20_000;
const WORKING = { kind: 'working' } as const;

export const pi: Adapter = {
  name: 'pi',
  programs: ['pi'],
  hasHooks: true,
  // A paste that starts with ! would run in a shell.
  leadIn: (text) => (/^\s*!/.test(text) ? 'My message: ' : ''),
  launch: launchPi,

  observe(seen) {
    const events = parse(seen.events);
    const prompts = events.flatMap((event) => (event.type === 'prompt' && event.text !== null ? event.text : []));
    return {
      state: stateOf(events, seen),
      session: events.findLast((event) => event.type === 'reply')?.session ?? null,
      // The first prompt is the brief.
      typed: prompts.slice(seen.prompted ? 1 : 0),
    };
  },

  usage({ events }) {
    const all = Array.from(matching(usageEventSchema, events), ({ usage }) => usage);
    if (all.length === 0) return null;
    const sum = (part: (usage: (typeof all)[number]) => number) => all.reduce((total, usage) => total + part(usage), 0);
    return {
      inputTokens: sum(({ input, cacheWrite }) => input + cacheWrite),
      cachedTokens: sum(({ cacheRead }) => cacheRead),
      outputTokens: sum(({ output }) => output),
      // pi gives 0 for a model whose prices it does not know.
      usd: sum(({ cost }) => cost.total) || null,
    };
  },

  advice: {
    testedVersion: '1.10.0',
    unattended: [{ flags: [], allows: 'anything: pi has no permission prompts and no sandbox', isBypass: false }],
    trustProblem,
  },
};

function parse(events: readonly unknown[]): PiEvent[] {
  return events.flatMap((event) => piEventSchema.safeParse(event).data ?? []);
}

function stateOf(events: readonly PiEvent[], seen: Observed): Turn['state'] {
  const { screen, stillMs, sinceEventMs, prompted, output } = seen;
  const lastOf = (...types: PiEvent['type'][]) => events.findLast(({ type }) => types.includes(type));
  const asked = lastOf('ask', 'answer');
  if (asked?.type === 'ask') {
    return {
      kind: 'dialog',
      what: asked.title ? `asks: ${clip(oneLine(asked.title), 120)}` : 'has a question for you',
    };
  }

  const last = lastOf('prompt', 'work', 'end');
  if (last?.type === 'end') return (!last.aborted && failureIn(events)) || { kind: 'ended' };
  // With no login pi refuses the prompt, and no event follows. It may yet find a key, so it gets a moment to.
  const hasLeft = screen === '' && output === null;
  if (last?.type === 'prompt' && !last.hasLogin && (sinceEventMs >= STILL_MS || output !== null || hasLeft)) {
    return { kind: 'failed', why: 'has no model that it is logged in to', cause: 'login' };
  }
  if (last || output !== null) return WORKING;

  const hasStarted = events.length > 0;
  if (hasStarted && !prompted) return { kind: 'ended' };
  if (!hasStarted && /Trust project folder\?|Do not trust/.test(screen)) {
    return { kind: 'dialog', what: "asks whether to trust this project's settings" };
  }
  return stillMs > START_UP_MS
    ? { kind: 'dialog', what: `has not ${prompted ? 'taken its brief' : 'started'}, and may be asking something` }
    : WORKING;
}

function failureIn(events: readonly PiEvent[]): Failure | null {
  const replies = events.flatMap((event, index) => (event.type === 'reply' ? { ...event, index } : []));
  const reply = replies.at(-1);
  if (!reply?.error) return null;
  const failure = { kind: 'failed', why: `stopped on an error (${clip(oneLine(reply.error), 200)})` } as const;
  const exchange = events.slice((replies.at(-2)?.index ?? -1) + 1, reply.index);
  const refusal = exchange.findLast((event) => event.type === 'refusal');
  // A request that failed with no refusal lost its connection or its stream.
  if (!refusal) return exchange.some(({ type }) => type === 'request') ? { ...failure, cause: 'api' } : failure;
  const { status } = refusal;
  if (status === 401) return { ...failure, cause: 'login' };
  if (status !== 429) return status >= 500 || status === 408 ? { ...failure, cause: 'api' } : failure;
  const resetMs = resetOf(refusal);
  return { ...failure, cause: 'limit', ...(resetMs > refusal.atMs && { resetMs }) };
}

/** Retry-After is in seconds or a date. The other header is in seconds since 1970. */
function resetOf({ atMs, retryAfter, resetAt }: Extract<PiEvent, { type: 'refusal' }>): number {
  if (!retryAfter) return Number(resetAt) * 1000;
  return /^[\d.]+$/.test(retryAfter) ? atMs + Math.ceil(Number(retryAfter) * 1000) : Date.parse(retryAfter);
}
