import type { Places } from '../places.ts';
import { eachLine } from '../read-text.ts';
import type { Span } from '../records.ts';
import { emptyRun, type TestRun } from '../test-run.ts';
import { cargoReader } from './cargo.ts';
import { goJsonReader, goReader } from './go.ts';
import { jestReader } from './jest.ts';
import { nextestReader } from './nextest.ts';
import { nodeSpecReader } from './node-spec.ts';
import { pytestReader } from './pytest.ts';
import type { Log, Reader } from './reader.ts';
import { summaryReader } from './summaries.ts';
import { tapReader } from './tap.ts';
import { unittestReader } from './unittest.ts';
import { vitestReader } from './vitest.ts';

/** Those that can tell a test's own output come first. */
const READERS = [
  ...[goJsonReader, goReader, nextestReader, cargoReader, pytestReader, tapReader],
  ...[nodeSpecReader, unittestReader, jestReader, vitestReader, summaryReader],
];
const CUT = '[… too much output: its middle is left out …]';
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour starts with the escape character
const COLOURS = /\x1b(?:\[[\d;?]{0,40}[A-Za-z]|\(B)/g;
/** What pnpm, turbo and concurrently put before each line of a workspace's output. */
const WORKSPACE = /^(?:[\w@./-]{1,100}[ :]test[\w:-]{0,30}:|\[(?!gw\d)[\w:-]{1,30}\])(?: |$)/;
const MAX_LINE_LENGTH = 2000;
const MAX_WORKSPACES = 200;
const MAX_RUNS = 20_000;

/** The runs that a log tells of, but for those that start within `recorded`: they repeat a record, or a test started them. */
export async function readLog(path: string, places: Places, recorded: readonly Span[]): Promise<TestRun[]> {
  const runs: TestRun[] = [];
  let [offset, isWhole] = [0, true];
  const log: Log = {
    places,
    open(runner) {
      const run = emptyRun(runner);
      if (runs.length >= MAX_RUNS) isWhole = false;
      else if (!recorded.some(({ from, to }) => from <= offset && offset < to)) runs.push(run);
      return run;
    },
  };
  // Workspaces may run at once, so each has readers of its own.
  const workspaces = new Map<string, Reader[]>();
  await eachLine(path, (raw, start) => {
    offset = start;
    if (raw === CUT) isWhole = false;
    const shown = raw.slice(raw.lastIndexOf('\r') + 1);
    const line = shown.slice(0, MAX_LINE_LENGTH).replace(COLOURS, '').trimEnd();
    if (!line) return;
    const prefix = WORKSPACE.exec(line)?.[0] ?? '';
    const workspace = prefix.trimEnd();
    const isNew = !workspaces.has(workspace) && (!workspace || workspaces.size < MAX_WORKSPACES);
    if (isNew)
      workspaces.set(
        workspace,
        READERS.map((reader) => reader(log)),
      );
    const text = line.slice(prefix.length);
    if (text) workspaces.get(workspace)?.some((reader) => reader.take(text));
  });
  for (const reader of [...workspaces.values()].flat()) reader.end?.();
  return runs.map((run) => (isWhole ? run : { ...run, tests: null }));
}
