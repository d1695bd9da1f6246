import * as z from 'zod';
import { parseWithSchema } from '../../system/files.ts';
import { addTest, MAX_TESTS, type Status, type TestRun } from '../test-run.ts';
import type { Log, Reader } from './reader.ts';

const STATUSES: Record<string, Status> = { pass: 'passed', fail: 'failed', skip: 'skipped' };
/** A test's own output may come before these, on the same line. */
const STEP = /(?<! )=== (RUN|PAUSE|CONT) {1,4}(\S+)$/;
const RESULT = /--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/;
const PACKAGE = /(?<! )(?:ok {2}|FAIL|\? {3})\t(\S+)[\t ](.*)/;
const NO_TESTS = /\[(?:no test files|no tests to run|build failed|setup failed)\]/;

/** `go test -v`, which prints a package's tests and then the package's name. */
export function goReader({ open }: Log): Reader {
  let run: TestRun | null = null;
  const started = new Set<string>();
  /** With -count, a test is reported more than once. */
  const results = new Map<string, Status>();
  /** The top-level test that is running alone. Another that starts meanwhile belongs to a `go test` that it ran. */
  let alone: string | null = null;
  let isNested = false;

  function endPackage(name: string): void {
    for (const [test, status] of results) if (run) addTest(run, [name, ...test.split('/')], null, status);
    started.clear();
    results.clear();
    [run, alone] = [null, null];
  }

  function takeStep(step: string, test: string): void {
    const isTop = !test.includes('/');
    if (step === 'RUN' && isTop && alone) isNested = true;
    if (isNested) return;
    run ??= open('go');
    if (step === 'RUN' && started.size <= MAX_TESTS) started.add(test);
    if (isTop) alone = step === 'RUN' ? test : null;
  }

  function takeResult(word: string, test: string): void {
    if (test === alone) [alone, isNested] = [null, false];
    if (isNested || !started.has(test) || results.get(test) === 'failed') return;
    results.set(test, STATUSES[word.toLowerCase()] ?? 'failed');
  }

  function take(line: string): boolean {
    const step = line.includes('=== ') && STEP.exec(line);
    const result = line.includes('--- ') && RESULT.exec(line);
    const summary = line.includes('\t') && PACKAGE.exec(line);
    if (step) takeStep(step[1] ?? '', step[2] ?? '');
    else if (result) takeResult(result[1] ?? '', result[2] ?? '');
    else if (summary && isNested) isNested = false;
    else if (summary) {
      const [, name = '', rest = ''] = summary;
      if (!run) open(NO_TESTS.test(rest) ? 'go-empty' : 'go-silent');
      endPackage(name);
    }
    return alone !== null;
  }

  // A test binary that is run by itself names no package.
  return { take, end: () => endPackage('') };
}

const eventSchema = z.object({ Action: z.string(), Package: z.string(), Test: z.string().optional() });

/** `go test -json`. */
export function goJsonReader({ open }: Log): Reader {
  let run: TestRun | null = null;
  function take(line: string): boolean {
    if (!line.startsWith('{"') || !line.includes('"Action":"')) return false;
    const event = /"Action":"(?:pass|fail|skip)"/.test(line) ? parseWithSchema(line, eventSchema) : null;
    const status = event && STATUSES[event.Action];
    if (!status) return true;
    run ??= open('go-json');
    if (event.Test) addTest(run, [event.Package, ...event.Test.split('/')], null, status);
    return true;
  }
  return { take };
}
