import * as z from 'zod';
import { parseWithSchema } from '../system/files.ts';
import { statsOf } from '../system/folders.ts';
import { addFileEntries, type FileEntry } from './node-files.ts';
import type { Places } from './places.ts';
import { eachLine } from './read-text.ts';
import { addTest, emptyRun, type TestRun } from './test-run.ts';

// Reads what the code in `injected/` wrote from inside the runners: one JSON object a line.

const status = z.enum(['passed', 'failed', 'skipped']);
/** The inode and the size of the file that the runner's output went to. */
const output = z.tuple([z.number(), z.number()]).nullable();
const run = z.string();
const recordSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('start'), run, runner: z.string(), output }),
  z.object({ type: z.literal('end'), run, output }),
  z.object({ type: z.literal('file'), run, path: z.string(), status }),
  // A later record with the same id replaces the earlier, as after a retry.
  z.object({ type: z.literal('test'), run, id: z.string(), parts: z.array(z.string()), file: z.string(), status }),
]);
type TestRecord = Extract<z.infer<typeof recordSchema>, { type: 'test' }>;

/** The bytes of the log that were written while a runner was recording. */
export interface Span {
  from: number;
  to: number;
}

interface Recording {
  runner: string;
  tests: Map<string, TestRecord>;
  files: FileEntry[];
  from: number | undefined;
}

export async function readRecords(path: string, log: string, places: Places) {
  const recordings = new Map<string, Recording>();
  const spans: Span[] = [];
  const inode = statsOf(log)?.ino;
  const offsetOf = (place: z.infer<typeof output>) => (place && place[0] === inode ? place[1] : undefined);
  await eachLine(path, (line) => {
    const record = parseWithSchema(line, recordSchema);
    if (record?.type === 'start')
      recordings.set(record.run, { runner: record.runner, tests: new Map(), files: [], from: offsetOf(record.output) });
    const recording = record && recordings.get(record.run);
    if (!recording) return;
    if (record.type === 'test') recording.tests.set(record.id, record);
    if (record.type === 'file') recording.files.push(record);
    if (record.type === 'end' && recording.from !== undefined)
      spans.push({ from: recording.from, to: offsetOf(record.output) ?? recording.from });
  });
  return { runs: [...recordings.values()].map((recording) => runOf(recording, places)), spans };
}

function runOf({ runner, tests, files }: Recording, places: Places): TestRun {
  const run = emptyRun(runner);
  for (const { parts, file, status } of tests.values()) addTest(run, parts, file ? places.file(file) : null, status);
  addFileEntries(run, files, places);
  return run;
}
