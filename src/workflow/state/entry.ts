import * as z from 'zod';
import { maybeText } from './common.ts';

export const entrySchema = z.object({
  seq: z.int(),
  at: z.string(),
  event: z.enum([
    'run',
    'stage',
    'checks',
    'report',
    'setback',
    'question',
    'answer',
    'approved',
    'commit',
    'delivery',
    'wait',
    'replay',
    'note',
    'warning',
  ]),
  /** The task's address at that time, and its key. */
  task: maybeText,
  key: maybeText,
  text: z.string(),
  detail: maybeText,
});

/** One line of a run's history. */
export type Entry = z.infer<typeof entrySchema>;
