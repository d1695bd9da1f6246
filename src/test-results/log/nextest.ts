import { addTest, type Status, type TestRun } from '../test-run.ts';
import type { Log, Reader } from './reader.ts';

const RESULT = /^ {0,12}(?:TRY \d+ )?([A-Z+ -]{3,12}) \[[ \d.s]{1,20}\] (?:\([ \d/─-]{1,20}\) )?(\S+) +(\S.*)$/;

/** `cargo nextest run`. It names the skipped tests only when asked to, and counts the filtered ones among them. */
export function nextestReader({ open }: Log): Reader {
  let run: TestRun | null = null;
  /** The last try counts. */
  const results = new Map<string, Status>();

  function end(): void {
    for (const [test, status] of results) if (run) addTest(run, test.split('::'), null, status);
    results.clear();
    run = null;
  }

  function take(line: string): boolean {
    if (!run && /^ {1,12}Starting \d+ tests? across \d+ binar/.test(line)) run = open('nextest');
    if (!run) return false;
    const [, word, binary, test] = RESULT.exec(line) ?? [];
    if (word && !/START|SLOW|RETRY|DELAY|SETUP|TERMINATING/.test(word)) {
      const status = /^(?:PASS|LEAK)$/.test(word.trim()) ? 'passed' : word.trim() === 'SKIP' ? 'skipped' : 'failed';
      results.set(`${binary}::${test}`, status);
    }
    if (/^ {1,12}Summary \[/.test(line)) end();
    return true;
  }

  return { take, end };
}
