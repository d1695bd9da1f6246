import { addTest, applySummary, type Status, type TestRun } from '../test-run.ts';
import { countsIn, type Log, type Reader } from './reader.ts';

const WORD = '(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS|RERUN)';
const AFTER_ID = new RegExp(` ${WORD}(?= \\(| +\\[|$)`);
const ALONE = new RegExp(`^${WORD}(?= \\(| +\\[|$)`);
const FROM_WORKER = new RegExp(`^\\[gw\\d+\\] (?:\\[[ \\d%/]+\\] )?${WORD} (.*)`);
const SUMMARY =
  /^(?:=+ )?(no tests ran|\d+ [a-z]+(?: passed| failed)?(?:, \d+ [a-z]+(?: passed| failed)?){0,12}) in \d+\.\d+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$/;

/** pytest's summary, and the line for each test that -v adds. */
export function pytestReader({ open, places }: Log): Reader {
  let run: TestRun | null = null;
  const results = new Map<string, Status>();
  /** With -s, a test's output comes between its id and its result. */
  let waiting: string | null = null;
  let isInDetails = false;

  function set(id: string, word: string): void {
    waiting = null;
    if (word === 'RERUN') return;
    const status = word === 'PASSED' ? 'passed' : word === 'FAILED' || word === 'ERROR' ? 'failed' : 'skipped';
    results.set(id.split(' <- ')[0] ?? id, status);
  }

  function end(): void {
    for (const [id, status] of results) {
      const at = id.indexOf('[', id.indexOf('::'));
      const [path = '', ...parts] = (at < 0 ? id : id.slice(0, at)).split('::');
      const title = `${parts.pop()}${at < 0 ? '' : id.slice(at)}`;
      if (run) addTest(run, [...parts, title], places.file(path), status);
    }
    results.clear();
    [run, waiting, isInDetails] = [null, null, false];
  }

  function takeTest(line: string): void {
    const fromWorker = FROM_WORKER.exec(line);
    const alone = waiting && ALONE.exec(line);
    if (fromWorker) set(fromWorker[2] ?? '', fromWorker[1] ?? '');
    else if (waiting && alone) set(waiting, alone[1] ?? '');
    else if (/^[^\s:][^:]{0,300}\.(?:py|txt|rst|md)::\S/.test(line)) {
      const result = AFTER_ID.exec(line);
      if (result) set(line.slice(0, result.index), result[1] ?? '');
      else waiting = /^.*?::[^\s[]+(?:\[[^\]]*\])?/.exec(line)?.[0] ?? null;
    }
    if (results.size > 0) run ??= open('pytest');
  }

  function take(line: string): boolean {
    const summary = SUMMARY.exec(line)?.[1];
    if (summary && /no tests ran|passed|failed|skipped|deselected|error|warning/.test(summary)) {
      run ??= open('pytest');
      // An error in collecting is in the summary, and is no test.
      if (results.size === 0) applySummary(run, countsIn(summary.replace(/^\d+ errors?$/, '')));
      end();
    } else if (/^=+ test session starts =+$/.test(line) && !isInDetails) {
      end();
      run = open('pytest');
    } else if (/^=+ (?:FAILURES|ERRORS|PASSES|warnings summary|short test summary info) =+$/.test(line))
      isInDetails = true;
    else if (!isInDetails) takeTest(line);
    return false;
  }

  return { take, end };
}
