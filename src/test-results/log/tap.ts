import { isAbsolute } from 'node:path';
import { addFileEntries, type FileEntry, isFileEntry } from '../node-files.ts';
import { addTest, type Status, type TestRun } from '../test-run.ts';
import { indentOf, type Log, type Reader } from './reader.ts';

/** Node 20 reports the tests that a filter leaves out, as skipped for these reasons. */
export const FILTERED_OUT = /test name does not match pattern|'only' option not set/;

interface Point {
  indent: number;
  suites: string[];
  title: string;
  /** Null for one that was filtered out. */
  status: Status | null;
  hasChildren: boolean;
  /** Only node:test tells, in the details under the point. */
  type: 'test' | 'suite' | null;
}

/** The Test Anything Protocol, which is also what node:test prints up to Node 22. */
export function tapReader({ open, places }: Log): Reader {
  let run: TestRun | null = null;
  let files: FileEntry[] = [];
  let subtests: { indent: number; title: string }[] = [];
  let point: Point | null = null;
  let [isInDetails, lastIndent, lastNumber] = [false, 0, 0];
  /** Points with no header or plan before them, which are TAP only if a plan follows. */
  let loose: Point[] = [];
  let planned: number | null = null;

  function add(into: TestRun, { indent, suites, title, status, hasChildren, type }: Point): void {
    if (status === null || type === 'suite') return;
    const isFile = indent === 0 && isFileEntry(title, places);
    if (hasChildren && (isFile || type === null)) return;
    if (isFile && type === 'test') return void files.push({ path: title, status });
    // Node 18 and node-tap put a file's tests under its path.
    const [top = ''] = suites;
    const file = (isAbsolute(top) || type === null) && isFileEntry(top, places) ? places.file(top) : null;
    addTest(into, [...suites.slice(file ? 1 : 0), title], file, status);
  }

  function endPoint(): void {
    if (point && run) add(run, point);
    else if (point && loose.length < 10_000) loose.push(point);
    point = null;
  }

  function end(): void {
    endPoint();
    if (run) addFileEntries(run, files, places);
    [run, files, subtests, planned, lastIndent, lastNumber] = [null, [], [], null, 0, 0];
  }

  function takePlan(count: number): void {
    endPoint();
    if (run && planned === null && lastNumber > 0) {
      end();
      return;
    }
    if (planned !== null) end();
    run ??= open('tap');
    const isAfter = count > 0 && count === lastNumber;
    for (const one of isAfter ? loose : []) add(run, one);
    [loose, planned, lastNumber] = [[], count, 0];
    if (isAfter || count === 0) end();
  }

  function takePoint(indent: number, isOk: boolean, number: string | undefined, rest: string): void {
    endPoint();
    if (indent === 0 && planned !== null && lastNumber >= planned) end();
    if (indent === 0) lastNumber = number ? Number(number) : lastNumber + 1;
    const at = rest.search(/(?:^| )# ?(?:skip|todo|time=)/i);
    const [text, directive] = at < 0 ? [rest, ''] : [rest.slice(0, at), rest.slice(at)];
    const isSkipped = /# ?(?:skip|todo)/i.test(directive);
    subtests = subtests.filter((subtest) => subtest.indent < indent);
    point = {
      indent,
      suites: subtests.map(({ title }) => title),
      title: unescaped(text.replace(/ in \d+ms$/, '')) || 'unnamed',
      status: FILTERED_OUT.test(directive) ? null : isSkipped ? 'skipped' : isOk ? 'passed' : 'failed',
      hasChildren: lastIndent > indent,
      type: null,
    };
    lastIndent = indent;
  }

  function take(line: string): boolean {
    const indent = indentOf(line);
    const text = line.slice(indent);
    if (point && isInDetails && indent > point.indent) {
      if (indent !== point.indent + 2) return true;
      if (text.startsWith('duration_ms:')) point.type ??= 'test';
      if (text === "type: 'suite'") point.type = 'suite';
      isInDetails = text !== '...';
      return true;
    }
    isInDetails = text === '---' && indent === (point?.indent ?? Number.NaN) + 2;
    const result = /^(not )?ok(?: (\d{1,9}))?(?: -)?(?: (\S.*))?$/.exec(text);
    const plan = /^1\.\.(\d{1,9})(?: #|$)/.exec(line);
    if (result) takePoint(indent, !result[1], result[2], result[3] ?? '');
    else if (plan) takePlan(Number(plan[1]));
    else if (/^TAP version \d+$/.test(line)) {
      end();
      [run, loose] = [open('tap'), []];
    } else if (text.startsWith('# Subtest: ')) {
      const outer = subtests.filter((subtest) => subtest.indent < indent).slice(0, 50);
      subtests = [...outer, { indent, title: unescaped(text.slice('# Subtest: '.length)) }];
    }
    return isInDetails || (run !== null && text.startsWith('#'));
  }

  return { take, end };
}

function unescaped(text: string): string {
  return text.replace(/\\([\\#])/g, '$1');
}
