import { createReadStream } from 'node:fs';
import { orElse } from '../errors.ts';
import { readEnds } from '../system/files.ts';
import { statsOf } from '../system/folders.ts';
import { linesOf } from '../system/stream.ts';

// A check may have left anything at a path, such as a FIFO or a file with no end.

const MAX_FILE_BYTES = 64 * 1024 * 1024;
const MAX_TEXT_BYTES = 256 * 1024;

/** Gives each line without its end, and the byte at which it starts. Of a very long line, only the start is given. */
export async function eachLine(path: string, take: (line: string, offset: number) => void): Promise<void> {
  if (!hasContent(path)) return;
  let offset = 0;
  for await (const lines of linesOf(createReadStream(path, { end: MAX_FILE_BYTES }))) {
    for (const { text, isStart } of lines) {
      if (isStart) take((/[\x80-\xff]/.test(text) ? Buffer.from(text, 'latin1').toString() : text).trimEnd(), offset);
      offset += text.length;
    }
  }
}

/** A source or settings file, or the start of a large one. Empty when it cannot be read. */
export function textOf(path: string): string {
  return hasContent(path) ? orElse(() => readEnds(path, MAX_TEXT_BYTES, 0), '') : '';
}

export function hasContent(path: string): boolean {
  const stats = statsOf(path);
  return Boolean(stats?.isFile() && stats.size > 0);
}
