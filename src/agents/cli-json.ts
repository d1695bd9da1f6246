import type * as z from 'zod';
import { orElse } from '../errors.ts';
import { readIfPresent } from '../system/files.ts';

/** A CLI's own JSON file, empty when it is missing. Null when it cannot be read, which is for that CLI to report. */
export function readCliJson<T>(path: string, schema: z.ZodType<T>): T | null {
  return orElse(() => schema.parse(JSON.parse(readIfPresent(path) ?? '{}')), null);
}
