// What a test runner said of its tests. This file imports nothing, so that pure code can use it.

export interface TestCase {
  /** With the names of its suites or its module. It is the same in every worktree and on every run. */
  name: string;
  /** Relative to the worktree. Null where the runner does not tell. */
  file: string | null;
  status: 'passed' | 'failed' | 'skipped';
}

export interface TestResults {
  passed: number;
  failed: number;
  skipped: number;
  /** Null when only the counts are known. Two tests may have one name. */
  tests: TestCase[] | null;
}
