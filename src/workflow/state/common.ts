import * as z from 'zod';

// Compiling a schema takes longer than the few parses that a command does.
z.config({ jitless: true });

export const STAGES = ['planned', 'implementing', 'verifying', 'spec_review', 'quality_review', 'done'] as const;

export const text = z.string();
export const texts = z.array(text);
export const maybeText = text.nullable();
export const flag = z.boolean();
export const amount = z.number();
export const reviewKinds = z.array(z.enum(['spec', 'quality', 'combined']));

/** The number of one piece of work. It names a folder, and tells a late result from a current one. */
export const op = z.int();

export const jobKind = z.enum(['base', 'open', 'fresh_check', 'publish', 'merge', 'record', 'sync', 'rewind']);

/** `section` is the heading of its PR section, and null when the plan has none. */
export const deliveryName = z.object({ id: text, section: maybeText, branch: text });
export type DeliveryName = z.infer<typeof deliveryName>;

/** `tokens` is without those read from a cache, and `ms` is the agents' time. */
export const spent = z.object({ usd: amount, tokens: amount, ms: amount });
export type Spent = z.infer<typeof spent>;

/** Why the watch asks before it acts: whose text it is, a failure that is no fault of the branch's, or failed tries. */
export const doubt = z.enum(['outsider', 'base_fails', 'limit', 'unmended']);
export type Doubt = z.infer<typeof doubt>;
