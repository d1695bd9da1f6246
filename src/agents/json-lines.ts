import { closeSync, openSync, readSync } from 'node:fs';
import type * as z from 'zod';
import { readEnds, WITHOUT_WAITING } from '../system/files.ts';
import { statsOf } from '../system/folders.ts';
import { parseJson } from '../text/json.ts';

/** A line that is longer than this is skipped. */
const CHUNK_BYTES = 2 * 2 ** 20;
/** An agent names these files, and a sparse one can have any size. */
const MAX_FILE_BYTES = 2 ** 31;
const HEAD_BYTES = 64 * 1024;
const TAIL_BYTES = 2 ** 20;
const LINES_AT_AN_END = 100;

/** The lines of a growing file that are JSON objects. Each pass gives those that are new, and holds none of them. */
export class JsonLines {
  private offset = 0;

  constructor(private readonly path: string) {}

  *[Symbol.iterator](): Iterator<unknown> {
    const stats = statsOf(this.path);
    const size = stats?.isFile() && stats.size <= MAX_FILE_BYTES ? stats.size : 0;
    const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(size - this.offset, CHUNK_BYTES)));
    while (this.offset < size) {
      const file = openSync(this.path, WITHOUT_WAITING);
      const chunk = buffer.subarray(0, readSync(file, buffer, 0, buffer.length, this.offset));
      closeSync(file);
      const whole = chunk.lastIndexOf('\n') + 1 || (chunk.length === CHUNK_BYTES ? CHUNK_BYTES : 0);
      if (whole === 0) return;
      this.offset += whole;
      for (let start = 0, end = chunk.indexOf('\n'); end >= 0; start = end + 1, end = chunk.indexOf('\n', start)) {
        yield* parseObject(chunk.toString('utf8', start, end));
      }
    }
  }
}

/** The JSON objects among a file's first and last whole lines, whatever its size. */
export function jsonAtEnds(path: string): unknown[] {
  const text = readEnds(path, HEAD_BYTES, TAIL_BYTES);
  const head = text.split('\n', LINES_AT_AN_END + 1).slice(0, -1);
  const headLength = head.reduce((length, line) => length + line.length + 1, 0);
  let start = text.lastIndexOf('\n');
  // Splitting the whole text could make a million short strings, on every poll.
  for (let lines = 0; lines < LINES_AT_AN_END && start >= headLength; lines++)
    start = text.lastIndexOf('\n', start - 1);
  const tail = text.slice(start + 1).split('\n');
  return [...head, ...tail.slice(0, -1)].flatMap(parseObject);
}

/** The values that fit the schema, parsed one at a time. */
export function* matching<T>(schema: z.ZodType<T>, values: Iterable<unknown>): Generator<T> {
  for (const value of values) {
    const { success, data } = schema.safeParse(value);
    if (success) yield data;
  }
}

/** Programs print other things between their JSON, and those lines give nothing. */
function parseObject(line: string): unknown[] {
  const value = line.startsWith('{') && parseJson(line);
  return value ? [value] : [];
}
