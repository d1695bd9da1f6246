import { createReadStream } from 'node:fs';
import { SaxesParser } from 'saxes';
import { statsOf } from '../../system/folders.ts';
import { addFileEntries, type FileEntry, isFileEntry } from '../node-files.ts';
import type { Places } from '../places.ts';
import { hasContent } from '../read-text.ts';
import { addTest, emptyRun, type Status, type TestRun } from '../test-run.ts';

const MAX_BYTES = 64 * 1024 * 1024;
const MAX_DEPTH = 50;
const SOURCE_PATH = /\/.*\.\w{1,6}$|\.(?:[cm]?[jt]sx?|py|rb|php|sh|bats)$/;

type Attributes = Record<string, string | undefined>;

/** A run for each file that is JUnit XML. Null names if there is too much to read, since some would be missing. */
export async function readReports(paths: readonly string[], places: Places): Promise<TestRun[]> {
  const runs: TestRun[] = [];
  let bytesLeft = MAX_BYTES;
  for (const path of paths.filter(hasContent)) {
    const run = await readReport(path, bytesLeft, places);
    if (!run) continue;
    runs.push(run);
    bytesLeft -= statsOf(path)?.size ?? 0;
    if (bytesLeft <= 0) return runs.map((one) => ({ ...one, tests: null }));
  }
  return runs;
}

async function readReport(path: string, maxBytes: number, places: Places): Promise<TestRun | null> {
  const run = emptyRun('junit');
  const files: FileEntry[] = [];
  const suites: Attributes[] = [];
  let test: { attributes: Attributes; status: Status } | null = null;
  let isReport: boolean | undefined;
  let depth = 0;
  const parser = new SaxesParser({ position: false, xmlns: false });
  // Runners put raw control characters in their reports, and the parser can go on after those.
  let errors = 0;
  parser.on('error', () => errors++);
  parser.on('opentag', ({ name, attributes }) => {
    isReport ??= name === 'testsuites' || name === 'testsuite';
    if (++depth > MAX_DEPTH) isReport = false;
    if (name === 'testsuite') suites.push(attributes);
    if (name === 'testcase') {
      const wasNotRun = /^(?:notrun|disabled|skipped)$/.test(attributes.status ?? '');
      test = { attributes, status: wasNotRun ? 'skipped' : 'passed' };
    }
    if (test && name === 'skipped') test.status = 'skipped';
    // A test that is marked as still to do may have both.
    if (test?.status === 'passed' && (name === 'failure' || name === 'error')) test.status = 'failed';
  });
  parser.on('closetag', ({ name }) => {
    depth--;
    if (name === 'testsuite') suites.pop();
    if (name !== 'testcase' || !test || !isReport) return;
    const { name: title = '' } = test.attributes;
    if (isFileEntry(title, places)) files.push({ path: title, status: test.status });
    else addTest(run, ...identify(test.attributes, suites, places), test.status);
    test = null;
  });
  const chunks = createReadStream(path, { encoding: 'utf8', end: maxBytes, highWaterMark: 16 * 1024 });
  for await (const chunk of chunks) {
    parser.write(chunk);
    if (isReport === false || (!isReport && errors > 0)) return null;
    // Each error is slow to make.
    if (errors > 100_000) return { ...run, tests: null };
  }
  addFileEntries(run, files, places);
  // A report that was cut short lacks tests that did run.
  return isReport ? { ...run, tests: depth > 0 ? null : run.tests } : null;
}

function identify(test: Attributes, suites: readonly Attributes[], places: Places): [string[], string | null] {
  const { name = '', classname = '' } = test;
  // node:test gives every test the class "test", and nests its suites.
  const all = classname && classname !== 'test' ? [classname] : suites.map((suite) => suite.name ?? '');
  const isPath = (group: string) => !group.includes(' ') && SOURCE_PATH.test(group.slice(-200));
  const path = test.file ?? suites.at(-1)?.file ?? all.find(isPath);
  const file = path ? places.file(path) : null;
  const groups = all.filter((group) => group !== name && !(isPath(group) && (file || group.startsWith('/'))));
  return [[...groups, name], file];
}
