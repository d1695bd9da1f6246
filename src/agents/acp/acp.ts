import { writeAtomic } from '../../system/files.ts';
import type { Adapter, Turn, Usage } from '../adapter.ts';
import { matching } from '../json-lines.ts';
import { asksPermission, ENDED, failed, WORKING } from '../turn-states.ts';
import { usageOf } from '../usage.ts';
import type { KnownAgent } from './known.ts';
import { launchBridge } from './launch.ts';
import { type Answer, answerPath, type Event, eventSchema, idOf, usageEventSchema } from './messages.ts';

/** Drives an agent of the Agent Client Protocol, through the bridge in its pane. */
export function acpAdapter(known?: KnownAgent): Adapter {
  return {
    name: known?.name ?? 'acp',
    programs: known ? [known.name] : [],
    isAcp: true,
    hasHooks: true,
    leadIn: () => '',
    launch: (request) => launchBridge(request, known),

    observe(seen) {
      const events = [...matching(eventSchema, seen.events)];
      return {
        state: stateAfter(events.findLast(({ type }) => type !== 'session' && type !== 'typed')),
        session: events.findLast((event) => event.type === 'session')?.session ?? null,
        typed: events.flatMap((event) => (event.type === 'typed' ? event.text : [])),
        isStarting: !events.some(({ type }) => type === 'working' || type === 'ended'),
      };
    },

    respond(folder, { request, choice, text }) {
      writeAtomic(answerPath(folder, request), JSON.stringify({ choice, text } satisfies Answer));
    },

    usage({ events }) {
      let total: Usage | null = null;
      for (const { input, cached, output, usd } of matching(usageEventSchema, events)) {
        total ??= usageOf(0, 0, 0);
        total.inputTokens += input;
        total.cachedTokens += cached;
        total.outputTokens += output;
        if (usd) total.usd = (total.usd ?? 0) + usd;
      }
      return total;
    },

    advice: known?.advice,
    sandbox: known?.state,
  };
}

function stateAfter(event: Event | undefined): Turn['state'] {
  if (event?.type === 'ended') return ENDED;
  if (event?.type === 'failed') return failed(event.why, event.cause);
  if (event?.type !== 'asks') return WORKING;
  const { action, subject, options } = event.request;
  return { ...asksPermission(action, subject), request: { id: idOf(event.request), action, subject, options } };
}
