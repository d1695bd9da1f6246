import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import { readStored, writeAtomic } from '../system/files.ts';
import type { ActiveTask, Run } from '../workflow/state.ts';
import type { Home } from './home.ts';

// The names of a run's tests are too many for the state, so its folder has them. A lost file costs one more test run.

const testCases = z.array(
  z.object({ name: z.string(), file: z.string().nullable(), status: z.enum(['passed', 'failed', 'skipped']) }),
);

const testRun = z.object({
  passed: z.boolean(),
  results: z
    .object({ passed: z.number(), failed: z.number(), skipped: z.number(), tests: testCases.nullable() })
    .nullable(),
});
type TestRun = z.infer<typeof testRun>;

/** `since` tells this try at the task from one that was reset. */
const failures = z.object({ since: z.string().nullable(), tests: testCases });

export function keepTestRun(home: Home, run: Run, tree: string, command: string, outcome: TestRun): void {
  write(pathOf(home, run, tree, command), testRun.parse(outcome));
}

export function keptTestRun(home: Home, run: Run, tree: string, command: string): TestRun | null {
  return readStored(pathOf(home, run, tree, command), testRun);
}

/** Adds to the tests that have failed in the task's rounds, and returns those that had before. */
export function addFailedTests(home: Home, run: Run, task: ActiveTask, failed: z.infer<typeof testCases>) {
  const path = home.run(run.id, task.key, 'failed-tests.json');
  const kept = readStored(path, failures);
  const earlier = kept?.since === task.started_at ? kept.tests : [];
  const all = new Map([...earlier, ...failed].map((test) => [`${test.file} ${test.name}`, test]));
  if (all.size > earlier.length) write(path, { since: task.started_at, tests: [...all.values()] });
  return earlier;
}

function pathOf(home: Home, run: Run, tree: string, command: string): string {
  return home.run(
    run.id,
    'test-runs',
    `${createHash('sha256').update(`${tree} ${command}`).digest('hex').slice(0, 24)}.json`,
  );
}

function write(path: string, value: unknown): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeAtomic(path, JSON.stringify(value));
}
