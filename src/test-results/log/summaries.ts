import { applySummary, type Counts, type TestRun } from '../test-run.ts';
import { countsIn, type Log, type Reader } from './reader.ts';

/** One line that starts with the total: rspec, ExUnit and minitest, then PHPUnit. */
const WITH_TOTAL =
  /^(\d{1,9}) (?:examples?|tests?|runs?), (?:\d+ assertions, )?\d+ failures?\b|^OK \((\d{1,9}) tests?, /;
/** One line with each count: deno. */
const WITH_EACH = /^(?:ok|FAILED) \| \d+ passed/;
/** A line for each count, the passing first: mocha, bun. */
const FIRST = /^ {1,2}\d{1,9} (?:passing \(\d+\w{1,2}\)|pass)$/;
const FURTHER = /^ {1,2}\d{1,9} (?:pending|failing|fail|skip|todo)$/;

/** The runners of which only a summary is read. */
export function summaryReader({ open }: Log): Reader {
  let last: TestRun | null = null;
  const add = (counts: Counts) => {
    const run = open('summary');
    applySummary(run, counts);
    return run;
  };

  function take(line: string): boolean {
    const total = WITH_TOTAL.exec(line);
    if (last && FURTHER.test(line)) {
      const { failed, skipped } = countsIn(line);
      applySummary(last, { passed: last.passed, failed: last.failed + failed, skipped: last.skipped + skipped });
      return false;
    }
    last = FIRST.test(line) || WITH_EACH.test(line) ? add(countsIn(line)) : null;
    if (total) {
      const { failed, skipped } = countsIn(line);
      add({ passed: Math.max(0, Number(total[1] ?? total[2]) - failed - skipped), failed, skipped });
    }
    return false;
  }

  return { take };
}
