import { addTest, applySummary, type TestRun } from '../test-run.ts';
import { countsIn, type Log, type Reader } from './reader.ts';

const TEST = /^ ([✓×↓□]) (?:\|[^|]{1,100}\| )?([^>]{1,300}\.[cm]?[jt]sx?) > (.*)/;
const NOTES = / \d+ms(?: \((?:retry|repeat) x\d+\)){0,2}(?: \d+ MB heap used)?$/;

/** vitest's summary, and the line for each test that its verbose reporter adds. */
export function vitestReader({ open, places }: Log): Reader {
  let run: TestRun | null = null;

  function take(line: string): boolean {
    const [, mark, path = '', name = ''] = TEST.exec(line) ?? [];
    if (mark) {
      run ??= open('vitest');
      const status = mark === '✓' ? 'passed' : mark === '×' ? 'failed' : 'skipped';
      addTest(run, [name.replace(NOTES, '')], places.file(path), status);
    } else if (/^ {2,8}Tests {2}(?:no tests$|\d+ [a-z].*\(\d+\)$)|^No test files found, exiting/.test(line)) {
      applySummary(run ?? open('vitest'), countsIn(line));
      run = null;
    }
    return false;
  }

  return { take };
}
