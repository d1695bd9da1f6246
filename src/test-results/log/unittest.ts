import { addTest, applySummary, type Status, type TestRun } from '../test-run.ts';
import type { Log, Reader } from './reader.ts';

const RESULT = /(?:^| \.\.\. )(ok$|FAIL$|ERROR$|skipped ['"]|expected failure$|unexpected success$)/;

/** unittest's summary, and the line for each test that -v adds. */
export function unittestReader({ open, places }: Log): Reader {
  let run: TestRun | null = null;
  /** A docstring or the test's output may come between its name and its result. */
  let waiting: { title: string; owner: string[] } | null = null;
  let ran: number | null = null;

  function takeSummary(into: TestRun, total: number, line: string): void {
    const sum = (pattern: RegExp) => [...line.matchAll(pattern)].reduce((count, [, n]) => count + Number(n), 0);
    // Each subtest that fails is counted, though its test ran once.
    const failed = Math.min(total, sum(/(?:\(|, )(?:failures|errors|unexpected successes)=(\d+)/g));
    const skipped = Math.min(total - failed, sum(/(?:skipped|expected failures)=(\d+)/g));
    applySummary(into, { passed: total - failed - skipped, failed, skipped });
  }

  function take(line: string): boolean {
    if (ran !== null && /^(?:OK|FAILED|NO TESTS RAN)(?: \(|$)/.test(line)) {
      takeSummary(run ?? open('unittest'), ran, line);
      [run, waiting] = [null, null];
    }
    const total = /^Ran (\d{1,9}) tests? in [\d.]+s$/.exec(line)?.[1];
    ran = total ? Number(total) : null;
    const [, title, owner] = /^(\w+) \((\w+\.[\w.]+)\)(?: \.\.\.|$)/.exec(line) ?? [];
    // From Python 3.11, the brackets repeat the title.
    if (title && owner) waiting = { title, owner: owner.split('.').filter((part) => part !== title) };
    const word = waiting && RESULT.exec(line)?.[1];
    if (!waiting || !word) return false;
    const status: Status = word === 'ok' ? 'passed' : /^(?:skipped|expected)/.test(word) ? 'skipped' : 'failed';
    const file = places.file(`${waiting.owner.slice(0, -1).join('/')}.py`);
    run ??= open('unittest');
    addTest(run, [waiting.owner.at(-1) ?? '', waiting.title], file, status);
    waiting = null;
    return false;
  }

  return { take };
}
