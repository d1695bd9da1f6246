import * as z from 'zod';
import { flag, maybeText, text, texts } from './common.ts';

// What klique itself sees in a task's change, with no model.

export const alertKind = z.enum([
  'secret',
  'artefact',
  'protected',
  'tests_weakened',
  'no_tests',
  'proves_nothing',
  'flaky',
  'outside_task',
]);
export type AlertKind = z.infer<typeof alertKind>;

/** From the gravest to the least. */
export const alertLevel = z.enum(['stop', 'back', 'show']);
export type AlertLevel = z.infer<typeof alertLevel>;

const subject = z.object({ kind: alertKind, path: maybeText });

const sign = subject.extend({
  /** A whole sentence, which names the path and never holds a secret. */
  text,
  /** Tells this sign from another of its kind and path. The person's `accept` holds for one id. */
  id: text,
});

/** What an inspection found. A minor sign is shown at most: the task asks for it, or other facts make it harmless. */
export type Sign = z.infer<typeof sign> & { is_minor?: boolean };

/** A sign with the level that the config gives it. `reason` is the implementer's, for having left it. */
export const alerts = z.array(sign.extend({ level: alertLevel, reason: maybeText, is_accepted: flag })).default([]);
export type Alert = z.infer<typeof alerts>[number];

/** What has been said of a task's alerts. It outlasts them, since one may be out of sight while a check fails. */
export const alertMemory = z
  .object({
    /** With no `id`, an entry stands for every sign of its kind and path. */
    sent_back: z.array(subject.extend({ id: maybeText.default(null), reason: maybeText })),
    /** What the implementer has just answered, until the next inspection shows what has become of those alerts. */
    answer: z
      .object({ to: z.array(subject.extend({ id: text })), reason: maybeText })
      .nullable()
      .default(null),
    rounds: z.int(),
    accepted: texts,
  })
  .nullable()
  .default(null);
