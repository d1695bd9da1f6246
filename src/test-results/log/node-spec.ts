import { addFileEntries, type FileEntry, isFileEntry } from '../node-files.ts';
import { addTest, type TestRun } from '../test-run.ts';
import { indentOf, type Log, type Reader } from './reader.ts';
import { FILTERED_OUT } from './tap.ts';

/** node:test's spec reporter, the default from Node 23. It shows a test that has subtests just as it shows a suite. */
export function nodeSpecReader({ open, places }: Log): Reader {
  let run: TestRun | null = null;
  let files: FileEntry[] = [];
  let suites: { indent: number; title: string }[] = [];
  /** The failures are listed again after the summary. */
  let failures = new Set<string>();
  let isAfterSummary = false;

  function end(): void {
    if (run) addFileEntries(run, files, places);
    [run, files, suites] = [null, [], []];
  }

  function takeEntry(indent: number, mark: string, text: string): void {
    const timing = / \(\d+(\.\d+)?ms\)(?= # |$)/.exec(text);
    const title = timing ? text.slice(0, timing.index) : text;
    const reason = timing ? text.slice(timing.index + timing[0].length) : '';
    // What is indented beyond the open suites is an error's text.
    if (indent > suites.length * 2 || (isAfterSummary && failures.has(text))) return;
    const closed = suites.find((suite) => suite.indent === indent && suite.title === title);
    const outer = suites.filter((suite) => suite.indent < indent);
    if (mark === '▶' && !timing) {
      [suites, isAfterSummary] = [[...outer.slice(0, 50), { indent, title }], false];
      return;
    }
    // Other programs print ticks too, but not with fractions of a millisecond.
    if (!timing || (!run && !timing[1])) return;
    if (!run) [run, failures, isAfterSummary] = [open('node:test'), new Set(), false];
    suites = outer;
    if (mark === '✖' || mark === '⚠') failures.add(text);
    if (closed || mark === '▶' || FILTERED_OUT.test(reason)) return;
    const status = reason || mark === '﹣' ? 'skipped' : mark === '✔' ? 'passed' : 'failed';
    if (indent === 0 && isFileEntry(title, places)) files.push({ path: title, status });
    else addTest(run, [...suites.map((suite) => suite.title), title], null, status);
  }

  function take(line: string): boolean {
    const indent = indentOf(line);
    const mark = line.charAt(indent);
    if (line === '✖ failing tests:') isAfterSummary = true;
    else if ('▶✔✖﹣⚠'.includes(mark)) takeEntry(indent, mark, line.slice(indent + 2));
    else if (/^ℹ tests \d+$/.test(line)) {
      run ??= open('node:test');
      end();
    }
    return false;
  }

  return { take, end };
}
