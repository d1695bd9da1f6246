import type * as z from 'zod';

/** A field that counts as missing when it has another type, so that it does not spoil the rest of what a CLI has said. */
export function maybe<T>(schema: z.ZodType<T>) {
  return schema.optional().catch(undefined);
}
