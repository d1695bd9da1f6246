import type { TestCase, TestResults } from '../test-results/results.ts';
import { clip, someOf } from '../text/words.ts';
import type { Sign } from '../workflow/state.ts';
import type { Request } from './request.ts';
import type { TestChange } from './test-change.ts';
import type { CodeNames } from './test-edits.ts';
import { declaredTests } from './test-edits.ts';
import { passing, titleOf } from './test-names.ts';

// What is known of a task's tests, and what the signs about them share.

export const MAX_FILES = 8;
const MAX_NAMED = 3;
/** Bounds the search for a test's file, and for its new name. */
export const MAX_TRACED = 500;

/** One run of a check's command on some tree. */
export interface Outcome {
  passed: boolean;
  results: TestResults | null;
}

/** All that is known of one check that has passed on the task's tree. */
export interface CheckRuns {
  command: string;
  now: Outcome;
  base?: Outcome;
  /** With the base's tests and test settings on the task's code. */
  oldTests?: Outcome;
  /** With the task's tests on the base's code. */
  oldCode?: Outcome;
}

export interface TestFacts {
  change: TestChange;
  runs: readonly CheckRuns[];
  /** The tests that failed in the task's earlier rounds. */
  failedBefore: readonly TestCase[];
  /** The paths that the last fix round changed, if a failed check was its cause. */
  mended: readonly string[];
  request: Request;
  /** Read only when the base's tests fail on the new code. */
  code: CodeNames | null;
}

/**
 * The tests that should pass now: all of the base's that ran, since one that failed there is the task's to mend. A file
 * that does not load on the base names its tests on the new code. With no other run, those that pass on the old code do.
 */
export function referenceOf({ base, oldTests, oldCode }: CheckRuns): TestCase[] | null {
  const [onBase, onNewCode] = [base, oldTests].map((run) => run?.results?.tests);
  if (!onBase && !onNewCode) return oldCode?.results?.tests ? passing(oldCode.results.tests) : null;
  const known = new Set(onBase?.map(({ name }) => name));
  const unloaded = base?.passed ? [] : (onNewCode ?? []).filter(({ name }) => !known.has(name));
  return [...(onBase ?? []), ...unloaded].filter(({ status }) => status !== 'skipped');
}

export function fileOf(test: Pick<TestCase, 'name'>, { edits }: TestChange): string | null {
  // A subtest's name may be made at run time, so its parents' are tried too.
  for (const part of test.name.split(' > ').reverse()) {
    const edit = edits.find(
      ({ role, before, after }) => role === 'tests' && declaredTests(before ?? after).includes(part),
    );
    if (edit) return edit.path;
  }
  return null;
}

export function namesOf(tests: readonly Pick<TestCase, 'name'>[]): string {
  // Among many, a suite's name would be said again and again.
  const names = tests.map((test) => (tests.length > MAX_NAMED ? titleOf(test) : test.name));
  return someOf(
    names.map((name) => `"${clip(name, 80)}"`),
    MAX_NAMED,
  );
}

export function weakened(path: string | null, text: string, isMinor: boolean): Sign {
  return { kind: 'tests_weakened', path, text, id: text, is_minor: isMinor };
}
