import type { Adapter, Observed, Turn } from '../adapter.ts';
import { matching } from '../json-lines.ts';
import { leadIn } from '../prompts.ts';
import { dialog, ENDED, excerpt, failed, HAS_QUESTION, STILL_MS, WORKING, whileStarting } from '../turn-states.ts';
import { totalUsage, usageOf, withoutZeroCost } from '../usage.ts';
import { type PiEvent, piEventSchema, usageEventSchema } from './events.ts';
import { failureIn } from './failure.ts';
import { launchPi } from './launch.ts';
import { stateFolders } from './state.ts';
import { trustProblem } from './trust.ts';

export const pi: Adapter = {
  name: 'pi',
  programs: ['pi'],
  hasHooks: true,
  leadIn,
  launch: launchPi,
  sandbox: stateFolders,

  observe(seen) {
    const events = [...matching(piEventSchema, seen.events)];
    const prompts = events.flatMap((event) => (event.type === 'prompt' && event.text !== null ? event.text : []));
    return {
      state: stateOf(events, seen),
      session: events.findLast((event) => event.type === 'reply')?.session ?? null,
      // The first prompt is the brief.
      typed: prompts.slice(seen.prompted ? 1 : 0),
    };
  },

  usage({ events }) {
    const parts = Array.from(matching(usageEventSchema, events), ({ usage }) =>
      usageOf(usage.input + usage.cacheWrite, usage.cacheRead, usage.output, usage.cost.total),
    );
    return withoutZeroCost(totalUsage(parts));
  },

  advice: {
    testedVersion: '1.10.0',
    unattended: [{ flags: [], allows: 'anything: pi has no permission prompts and no sandbox', isBypass: false }],
    trustProblem,
  },
};

function stateOf(events: readonly PiEvent[], seen: Observed): Turn['state'] {
  const { screen, sinceEventMs, prompted, output } = seen;
  const lastOf = (...types: PiEvent['type'][]) => events.findLast(({ type }) => types.includes(type));
  const asked = lastOf('ask', 'answer');
  if (asked?.type === 'ask') return asked.title ? dialog(`asks: ${excerpt(asked.title, 120)}`) : HAS_QUESTION;

  const last = lastOf('prompt', 'work', 'end');
  if (last?.type === 'end') return (!last.aborted && failureIn(events)) || ENDED;
  // With no login pi refuses the prompt, and no event follows. It may still find a key, so klique waits a moment.
  const hasLeft = screen === '' && output === null;
  if (last?.type === 'prompt' && !last.hasLogin && (sinceEventMs >= STILL_MS || output !== null || hasLeft)) {
    return failed('has no model that it is logged in to', 'login');
  }
  if (last || output !== null) return WORKING;

  const hasStarted = events.length > 0;
  if (hasStarted && !prompted) return ENDED;
  if (!hasStarted && /Trust project folder\?|Do not trust/.test(screen)) {
    return dialog("asks whether to trust this project's settings");
  }
  return whileStarting(seen);
}
