import type { TestCase, TestResults } from './results.ts';

/** Beyond this, a run is only counted. */
export const MAX_TESTS = 100_000;

export type Status = TestCase['status'];
export type Counts = Record<Status, number>;

/** What one source tells of one start of one runner. Its counts may go beyond its names. */
export interface TestRun extends TestResults {
  runner: string;
}

export function emptyRun(runner: string): TestRun {
  return { runner, passed: 0, failed: 0, skipped: 0, tests: [] };
}

/** `parts` are the suites and then the title. */
export function addTest(run: TestRun, parts: readonly string[], file: string | null, status: Status): void {
  run[status]++;
  if (totalOf(run) > MAX_TESTS) run.tests = null;
  run.tests?.push({ name: parts.filter(Boolean).join(' > '), file, status });
}

/** Takes the runner's own summary. The names go if some are missing, since those tests would seem to have vanished. */
export function applySummary(run: TestRun, counts: Counts): void {
  if (totalOf(run) !== totalOf(counts)) Object.assign(run, counts, { tests: null });
}

export function totalOf({ passed, failed, skipped }: Counts): number {
  return passed + failed + skipped;
}
