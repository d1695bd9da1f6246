import { addTest, applySummary, type TestRun } from '../test-run.ts';
import { countsIn, indentOf, type Log, type Reader } from './reader.ts';

/** jest's summary, and the tree of each file's tests that --verbose adds. */
export function jestReader({ open, places }: Log): Reader {
  let run: TestRun | null = null;
  /** The file whose tree is being printed. */
  let path: string | null = null;
  let suites: string[] = [];

  function takeTree(into: TestRun, file: string, line: string): void {
    const depth = indentOf(line) / 2 - 1;
    const [, mark, title = ''] = /^(✓|✕|○ skipped|✎ todo) (.*)/.exec(line.trimStart()) ?? [];
    suites = suites.slice(0, depth);
    if (!mark) return void suites.push(line.trimStart());
    const status = mark === '✓' ? 'passed' : mark === '✕' ? 'failed' : 'skipped';
    addTest(into, [...suites, title.replace(/ \([\d.]+ m?s\)$/, '')], places.file(file), status);
  }

  function take(line: string): boolean {
    const heading = /^ ?(?:PASS|FAIL) {1,2}(\S.*\.[cm]?[jt]sx?)(?: \([\d.]+ s.{0,30}\))?$/.exec(line)?.[1];
    if (heading) [path, suites] = [heading, []];
    else if (/^Tests: {2,}(?:\d+ [a-z]+, ){0,5}\d+ total$/.test(line)) {
      applySummary(run ?? open('jest'), countsIn(line));
      [run, path] = [null, null];
    } else if (/^No tests found(?:, exiting with code \d| related to)/.test(line)) open('jest');
    else if (!line.startsWith('  ') || line.startsWith('  ●')) path = null;
    else if (path) {
      run ??= open('jest');
      takeTree(run, path, line);
    }
    return false;
  }

  return { take };
}
