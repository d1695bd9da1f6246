import { createHash } from 'node:crypto';
import { join } from 'node:path';
import * as z from 'zod';

// What the engine and the bridge tell each other. The bridge writes only into the inbox, and reads only outside it.

export const ORDER_FILE = 'bridge.json';

/** What the bridge is to do. */
export const orderSchema = z.object({
  /** The adapter's name, which says whose quirks apply. */
  agent: z.string(),
  worktree: z.string(),
  inbox: z.string(),
  bin: z.string(),
  readable: z.array(z.string()),
  writable: z.array(z.string()),
  rules: z.enum(['task', 'review', 'none']),
  /** The bridge allows whatever the rules do not refuse. */
  allows_all: z.boolean(),
  headless: z.boolean(),
  brief_path: z.string().nullable(),
  follow_up_path: z.string().nullable(),
  resume: z.string().nullable(),
  /** How long the agent may take over each step of its start. */
  start_limit_ms: z.number(),
});
export type Order = z.infer<typeof orderSchema>;

const requestSchema = z.object({
  /** Tells two requests for the same thing apart. */
  nonce: z.string(),
  /** Completes "asks for permission ...". */
  action: z.string(),
  /** The command, or the files. */
  subject: z.string(),
  options: z.array(z.object({ choice: z.string().regex(/^(yes|always|no|never)\d*$/), label: z.string() })).min(1),
});
export type Request = z.infer<typeof requestSchema>;

const amount = z.number().nonnegative();

export const usageEventSchema = z.object({
  type: z.literal('usage'),
  input: amount,
  cached: amount,
  output: amount,
  usd: amount.nullable(),
});

export const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['working', 'ended']) }),
  z.object({ type: z.literal('asks'), request: requestSchema }),
  z.object({ type: z.literal('failed'), why: z.string(), cause: z.enum(['limit', 'api', 'login']).optional() }),
  z.object({ type: z.literal('session'), session: z.string() }),
  z.object({ type: z.literal('typed'), text: z.string() }),
]);
export type Event = z.infer<typeof eventSchema> | z.infer<typeof usageEventSchema>;
/** Files an event for the engine. */
export type Tell = (event: Event) => void;

export const answerSchema = z.object({ choice: z.string(), text: z.string().nullable() });
export type Answer = z.infer<typeof answerSchema>;

/** It covers all that the person is shown, so an answer to a forged copy of a request does not fit the real one. */
export function idOf({ nonce, action, subject, options }: Request): string {
  const shown = [nonce, action, subject, options.map(({ choice, label }) => [choice, label])];
  return createHash('sha256').update(JSON.stringify(shown)).digest('hex').slice(0, 32);
}

export function answerPath(folder: string, id: string): string {
  return join(folder, `answer-${id}.json`);
}
