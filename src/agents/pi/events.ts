import * as z from 'zod';

export const usageEventSchema = z.object({
  type: z.literal('usage'),
  usage: z.object({
    input: z.number(),
    output: z.number(),
    cacheRead: z.number(),
    cacheWrite: z.number(),
    cost: z.object({ total: z.number() }),
  }),
});

/** An event as extension.ts writes it to the inbox. */
export const piEventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['start', 'work', 'request', 'answer']) }),
  /** `text` is null when an extension sent it. */
  z.object({ type: z.literal('prompt'), text: z.string().nullable(), hasLogin: z.boolean() }),
  z.object({
    type: z.literal('refusal'),
    atMs: z.number(),
    status: z.number().optional().catch(undefined),
    headers: z.record(z.string(), z.string()).optional(),
    body: z.string().optional(),
  }),
  usageEventSchema,
  /** The id goes on a command line, so it must not pass for an option or a path. */
  z.object({
    type: z.literal('reply'),
    session: z
      .string()
      .regex(/^\w[\w.-]*$/)
      .nullable(),
    error: z.string().nullable(),
    atMs: z.number().default(0),
  }),
  /** pi could not shorten a conversation that had overflowed. */
  z.object({ type: z.literal('uncompacted'), error: z.string(), atMs: z.number() }),
  z.object({ type: z.literal('ask'), title: z.string().optional() }),
  z.object({ type: z.literal('end'), aborted: z.boolean() }),
]);

export type PiEvent = z.infer<typeof piEventSchema>;
