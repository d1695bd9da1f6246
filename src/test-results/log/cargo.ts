import { addTest, applySummary, type Status, type TestRun, totalOf } from '../test-run.ts';
import { countsIn, type Log, type Reader } from './reader.ts';

const STATUSES: Record<string, Status> = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' };
const STATUS = /^(?:ok|FAILED|ignored)(?=$|, | <| \()/;
/** Gives the source, and the binary's name without its hash. */
const BINARY = /^ {1,10}Running (?:unittests )?(\S+) \(.*\/([\w-]+)-[\da-f]{16}\)$/;

/** `cargo test`, which prints a block for each test binary. With -q it names no passing test. */
export function cargoReader({ open, places }: Log): Reader {
  let binary = { name: '', source: '' };
  let block: { run: TestRun; size: number; isInFailures: boolean } | null = null;
  /** With --nocapture, a test's output comes between its name and its result. */
  let waiting: string | null = null;

  function add(run: TestRun, test: string, word: string): void {
    const status = STATUSES[word] ?? 'failed';
    const name = test.replace(/ - (?:should panic|compile fail|compile)$/, '');
    const line = name.search(/ \(line \d+\)$/);
    if (line < 0) {
      // Only for an integration test is the binary's source likely to be the test's own file.
      const file = binary.source.startsWith('tests/') ? places.file(binary.source) : null;
      addTest(run, [binary.name, ...name.split('::')], file, status);
      return;
    }
    const [path = '', item = ''] = name.slice(0, line).split(/ -(?: |$)/);
    addTest(run, [binary.name, 'doctests', ...(item || 'crate').split('::')], places.file(path), status);
  }

  function takeInBlock(line: string, { run, size, isInFailures }: NonNullable<typeof block>): void {
    if (line.startsWith('test result: ')) {
      const counts = countsIn(line);
      // Any other is a test's own output.
      if (totalOf(counts) !== size && isInFailures) return;
      applySummary(run, counts);
      block = null;
    } else if (!isInFailures) {
      const at = line.startsWith('test ') ? line.indexOf(' ...') : -1;
      if (at > 0) waiting = line.slice('test '.length, at);
      const word = STATUS.exec(at > 0 ? line.slice(at + ' ... '.length) : line)?.[0];
      if (word && waiting) add(run, waiting, word);
      if (word) waiting = null;
    }
  }

  function take(line: string): boolean {
    const [, source = '', name] = BINARY.exec(line) ?? /^ {1,10}Doc-tests ()(\S+)$/.exec(line) ?? [];
    const size = /^running (\d{1,9}) tests?$/.exec(line)?.[1];
    if (name && !block?.isInFailures) [binary, block] = [{ name, source }, null];
    else if (size && !block?.isInFailures) block = { run: open('cargo'), size: Number(size), isInFailures: false };
    else if (block && /^(?:failures|successes):$/.test(line)) block.isInFailures = true;
    else if (block) takeInBlock(line, block);
    return block?.isInFailures ?? false;
  }

  return { take };
}
