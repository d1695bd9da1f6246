import * as z from 'zod';
import { text } from './common.ts';

/**
 * What a queued run waits for: its `turn` after the named run, the end of the run that it is to `stack` on, or its own
 * `consent`. It is `held` when the named run, which it stands on, does not go on without the person. That run is
 * `gone` if it was declined or taken off the queue.
 */
const queueWait = z.object({
  why: z.enum(['turn', 'stack', 'held', 'gone', 'consent']),
  name: text,
  position: z.int(),
});
export type QueueWait = z.infer<typeof queueWait>;

/** A run that was added to its checkout's queue. It keeps this once it has started, since nobody may be there. */
export const queueEntry = z.object({
  /** Orders the checkout's queue. */
  place: z.int(),
  /** A `starting` run has had its turn, and its base is being read. */
  status: z.enum(['waiting', 'starting', 'started']),
  stack_on: z.object({ id: text, name: text }).nullable(),
  wait: queueWait.nullable(),
  /** It is paused only because its environment was lost, and goes on with the rest of the queue. */
  is_interrupted: z.boolean(),
});
export type QueueEntry = z.infer<typeof queueEntry>;
