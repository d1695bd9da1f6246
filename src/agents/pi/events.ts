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
    status: z.number(),
    atMs: z.number(),
    retryAfter: z.string().optional(),
    resetAt: z.string().optional(),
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
  }),
  z.object({ type: z.literal('ask'), title: z.string().optional() }),
  z.object({ type: z.literal('end'), aborted: z.boolean() }),
]);

export type PiEvent = z.infer<typeof piEventSchema>;
