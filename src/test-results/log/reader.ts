import type { Places } from '../places.ts';
import type { Counts, TestRun } from '../test-run.ts';

export interface Log {
  places: Places;
  /** Adds a run that starts at the current line. */
  open(runner: string): TestRun;
}

/** Knows the output of one runner. It is given every line of the log, without colours. */
export interface Reader {
  /** True for a line that its runner quotes from a test, which no other reader then sees. */
  take(line: string): boolean;
  end?(): void;
}

const WORDS: Record<keyof Counts, RegExp> = {
  passed: /^pass/,
  failed: /^(?:fail|error)/,
  skipped: /^(?:skip|todo|pending|ignored|xfailed|xpassed|expected)/,
};

/** Reads a list such as "2 failed, 1 skipped, 5 passed". */
export function countsIn(text: string): Counts {
  const pairs = [...text.matchAll(/\b(\d{1,9}) ([a-z]+)/g)];
  const sum = (word: RegExp) => pairs.reduce((total, [, n, name = '']) => total + (word.test(name) ? Number(n) : 0), 0);
  return { passed: sum(WORDS.passed), failed: sum(WORDS.failed), skipped: sum(WORDS.skipped) };
}

export function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}
