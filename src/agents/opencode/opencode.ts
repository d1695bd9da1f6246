import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { Adapter, Failure, Observed, Turn } from '../adapter.ts';
import { generic } from '../generic.ts';
import { matching } from '../json-lines.ts';
import { failureOfRefusal } from '../refusal.ts';
import {
  asksPermission,
  ENDED,
  excerpt,
  failed,
  HAS_QUESTION,
  START_UP_MS,
  WORKING,
  whileStarting,
} from '../turn-states.ts';
import { totalUsage, usageOf, withoutZeroCost } from '../usage.ts';
import { launchOpencode, PASTE_FILE, PLUGIN_FILE } from './launch.ts';
import { stateFolders } from './state.ts';

// With --auto, opencode answers its own request at once.
const DIALOG_MS = 1000;
const READY_MS = 1000;
// opencode sleeps for as long as a provider asks, which may be hours. klique does the longer waits, and shows them.
const LONG_WAIT_MS = 120_000;
/** The lower edge of the box to type in. */
const INPUT = /^\s*╹▀{5}/m;

const count = z.number().nonnegative();
/** An event as plugin.ts writes it. */
const eventSchema = z.object({
  type: z.enum(['started', 'prompt', 'delegated', 'busy', 'idle', 'retry', 'error', 'step', 'asked', 'answered']),
  atMs: z.number(),
  session: z
    .string()
    .regex(/^ses_\w+$/)
    .optional(),
  id: z.string().optional(),
  name: z.string().optional(),
  text: z.string().optional(),
  nextMs: z.number().optional(),
  statusCode: z.number().optional(),
  isRetryable: z.boolean().optional(),
  headers: z.record(z.string(), z.string()).optional(),
  body: z.string().optional(),
});
type PluginEvent = z.infer<typeof eventSchema>;
const stepSchema = z.object({
  id: z.string().optional(),
  cost: count.optional(),
  tokens: z.object({ input: count, output: count, reasoning: count, cache: z.object({ read: count, write: count }) }),
});

export const opencode: Adapter = {
  name: 'opencode',
  programs: ['opencode'],
  hasHooks: true,
  // A pasted ! stays text.
  leadIn: () => '',
  // After a last word with an @, Enter would pick a file from its list.
  leadOut: ' ',
  launch: launchOpencode,
  sandbox: stateFolders,

  observe(seen) {
    if (!existsSync(join(seen.folder, PLUGIN_FILE))) return observeWithoutPlugin(seen);
    const events = [...matching(eventSchema, seen.events)];
    const prompts = events.filter(({ type }) => type === 'prompt');
    return {
      state: stateOf(events, seen),
      session: prompts.at(-1)?.session ?? null,
      isStarting: prompts.length === 0,
      typed: prompts.slice(seen.prompted ? 1 : 0).flatMap(({ text }) => text || []),
    };
  },

  usage({ events }) {
    const steps = new Map(Array.from(matching(stepSchema, events), (step) => [step.id, step]));
    const parts = [...steps.values()].map(({ tokens: { input, output, reasoning, cache }, cost = 0 }) =>
      usageOf(input + cache.write, cache.read, output + reasoning, cost),
    );
    return withoutZeroCost(totalUsage(parts));
  },

  advice: {
    testedVersion: '1.19.5',
    unattended: [
      {
        flags: [],
        allows:
          'what your opencode permissions allow: by default edits in the worktree and any command, with no sandbox',
        isBypass: false,
      },
      { flags: ['--auto'], allows: 'everything that no rule denies, outside the worktree too', isBypass: true },
    ],
  },
};

function observeWithoutPlugin(seen: Observed): Turn {
  const turn = generic.observe(seen);
  const isIdle = INPUT.test(seen.screen) && seen.stillMs > 3 * READY_MS && !seen.screen.includes('esc interrupt');
  return isIdle ? { ...turn, state: ENDED } : turn;
}

function stateOf(events: readonly PluginEvent[], seen: Observed): Turn['state'] {
  const start = events.findLastIndex(({ type }) => type === 'prompt');
  const root = events[start]?.session;
  const turn = events.slice(Math.max(start, 0));
  // opencode has recovered from an error that is followed by a step, as it does from an overflowing context.
  const outcome = turn.findLast(
    ({ type, session }) => (type === 'error' || type === 'step') && (!root || !session || session === root),
  );
  const error = outcome?.type === 'error' && outcome.name !== 'MessageAbortedError' ? outcome : null;
  if (!root) return error ? failureOf(error, turn) : beforeFirstPrompt(events.length > 0, seen);

  const statuses = new Map<string | undefined, PluginEvent>();
  const waiting = new Map<string | undefined, PluginEvent>();
  for (const event of events) {
    const { type, session, id } = event;
    if (['prompt', 'busy', 'idle', 'retry'].includes(type)) statuses.set(session, event);
    if (type === 'asked') waiting.set(id, event);
    // An interrupted session's requests are dropped with no answer.
    for (const [key, asked] of waiting) {
      if ((type === 'answered' && key === id) || (type === 'idle' && asked.session === session)) waiting.delete(key);
    }
  }
  const [asked] = waiting.values();
  if (asked && !seen.output && (asked !== events.at(-1) || seen.sinceEventMs >= DIALOG_MS)) {
    return asked.name ? asksPermission(`to use ${asked.name}`, asked.text) : HAS_QUESTION;
  }
  const atWork = [...statuses.values()].filter(({ type }) => type !== 'idle');
  const resetMs = atWork.find(({ nextMs = 0, atMs }) => nextMs - atMs > LONG_WAIT_MS)?.nextMs;
  if (resetMs) return failed('was told by its provider to wait', 'limit', resetMs);
  // An error before the model is called, such as an unknown model's, is followed by no status.
  if (error && atWork.every(({ type }) => type === 'prompt')) return failureOf(error, turn);
  return atWork.length > 0 ? WORKING : ENDED;
}

function beforeFirstPrompt(hasStarted: boolean, seen: Observed): Turn['state'] {
  const { screen, stillMs, prompted, folder, output } = seen;
  if (hasStarted && INPUT.test(screen) && stillMs >= READY_MS) {
    if (!prompted) return ENDED;
    if (stillMs <= START_UP_MS && existsSync(join(folder, PASTE_FILE))) return { kind: 'ready' };
  }
  // opencode's screen stays blank while it starts, which on a first run takes long.
  return !output && screen.trim() ? whileStarting(seen) : WORKING;
}

function failureOf(error: PluginEvent, turn: readonly PluginEvent[]): Failure {
  const { name = 'unknown', statusCode: status, isRetryable, session } = error;
  const why = `stopped on an error (${excerpt(name, 60)}${status ? ` ${status}` : ''})`;
  if (name === 'ProviderAuthError') return failed(why, 'login');
  // A stream that broke off gives an UnknownError. That opencode tried again shows that it may pass.
  const before = turn.findLast((event) => ['retry', 'step'].includes(event.type) && event.session === session);
  const mayPass = isRetryable || (name === 'UnknownError' && before?.type === 'retry');
  return failureOfRefusal(why, { ...error, status }, mayPass ? 'api' : undefined);
}
