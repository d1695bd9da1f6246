import { closeSync, openSync, readSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { plainOutput } from '../../text/printable.ts';

const CHUNK_BYTES = 2 ** 16;
/** Of a longer line, only this much of each end is held. */
const HELD_LENGTH = 2 ** 13;

/** A log's lines as a terminal would have left them, in bounded memory. */
export function* linesOfLog(path: string): Generator<string> {
  const file = openSync(path, 'r');
  try {
    const [buffer, decoder] = [Buffer.alloc(CHUNK_BYTES), new StringDecoder('utf8')];
    let open = '';
    for (let size = readSync(file, buffer); size > 0; size = readSync(file, buffer)) {
      const lines = (open + decoder.write(buffer.subarray(0, size))).split('\n');
      open = bothEnds(lines.pop() ?? '');
      for (const line of lines) yield plain(bothEnds(line));
    }
    open += decoder.end();
    if (open) yield plain(open);
  } finally {
    closeSync(file);
  }
}

function bothEnds(line: string): string {
  return line.length > 2 * HELD_LENGTH ? `${line.slice(0, HELD_LENGTH)}…${line.slice(-HELD_LENGTH)}` : line;
}

function plain(line: string): string {
  // Most lines need no cleaning, which takes longer than all the rest.
  return (/[^ -~]/.test(line) ? plainOutput(`${line}\n`) : line).trimEnd();
}
