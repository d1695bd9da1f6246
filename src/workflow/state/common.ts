import * as z from 'zod';

// Compiling a schema takes longer than the few parses that a command does.
z.config({ jitless: true });

export const STAGES = ['planned', 'implementing', 'verifying', 'spec_review', 'quality_review', 'done'] as const;
export type Stage = (typeof STAGES)[number];

export const texts = z.array(z.string());
export const maybeText = z.string().nullable();
export const reviewKinds = z.array(z.enum(['spec', 'quality', 'combined']));

/** The number of one piece of work. It names a folder, and tells a late result from a current one. */
export const op = z.int();

export const question = z.object({
  id: z.string(),
  kind: z.enum([
    ...(['start', 'branch', 'after_pr', 'finish', 'fix', 'error', 'changed'] as const),
    ...(['blocked', 'advance', 'review', 'fix_limit', 'task_gate', 'attention', 'base_red', 'budget'] as const),
  ]),
  text: z.string(),
  choices: texts,
  /** The text of a `retry` is the commit's message. */
  takes_message: z.boolean().optional(),
});
export type Question = z.infer<typeof question>;
