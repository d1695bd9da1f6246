import { join } from 'node:path';
import * as z from 'zod';
import { readStored, writeAtomic } from '../system/files.ts';
import { entriesOf } from '../system/folders.ts';
import type { Home } from './home.ts';

const FILE = 'spent.json';

export const attemptSchema = z.object({
  op: z.int(),
  role: z.string(),
  /** The agent's command line. */
  program: z.string(),
  started_at: z.string(),
  ms: z.number(),
  /** Null where the CLI does not tell. `input` is without what was read from a cache. */
  tokens: z.object({ input: z.number(), cached: z.number(), output: z.number() }).nullable(),
  usd: z.number().nullable(),
});

/** What one agent invocation took. It is written when the agent has gone. */
export type SpentAttempt = z.infer<typeof attemptSchema>;

export function keepSpent(folder: string, attempt: SpentAttempt): void {
  writeAtomic(join(folder, FILE), JSON.stringify(attempt));
}

export function readSpent(folder: string): SpentAttempt | null {
  return readStored(join(folder, FILE), attemptSchema);
}

/** Every ended attempt of a run, oldest first, with its task's key. A final review's key is in no task any more. */
export function spentAttempts(home: Home, runId: string): (SpentAttempt & { key: string })[] {
  const namesIn = (...parts: string[]) => entriesOf(home.run(runId, ...parts)).map(({ name }) => name);
  const taskKeys = namesIn().filter((key) => /^[tx]\d+$/.test(key));
  const attempts = taskKeys.flatMap((key) =>
    namesIn(key).flatMap((name) => {
      const attempt = readSpent(home.run(runId, key, name));
      return attempt ? [{ ...attempt, key }] : [];
    }),
  );
  return attempts.sort((a, b) => a.op - b.op);
}
