import { statSync } from 'node:fs';
import { relative } from 'node:path';
import * as z from 'zod';
import { orElse } from '../errors.ts';
import { readEnds, readStored, writeAtomic } from '../system/files.ts';
import type { Home } from './home.ts';

// The command that a task or a delivery last started as a check, so that clients can follow its log.

const FILE = 'running-check.json';

/** `purpose` completes the command where it is shown, as in "again". */
const runningSchema = z.object({ command: z.string(), purpose: z.string().nullable(), log: z.string() });

export function keepRunningCheck(home: Home, runId: string, key: string, check: z.infer<typeof runningSchema>): void {
  writeAtomic(home.run(runId, key, FILE), JSON.stringify(check));
}

/** The check that this op last started, with the end of its log. The file outlasts its op, so a later one gets null. */
export function readRunningCheck(home: Home, runId: string, { key, op }: { key: string; op: number }, bytes: number) {
  const found = readStored(home.run(runId, key, FILE), runningSchema);
  // An op's folder is named like "012-check".
  if (!found || Number.parseInt(relative(home.run(runId, key), found.log), 10) !== op) return null;
  const { command, purpose, log } = found;
  // The log is made a moment after this file.
  return { command, purpose, output: orElse(() => (statSync(log).isFile() ? readEnds(log, 0, bytes) : ''), '') };
}
