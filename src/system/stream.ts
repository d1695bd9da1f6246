import { spawn } from 'node:child_process';
import { pipeline, Readable } from 'node:stream';
import { hasCode } from '../errors.ts';
import type { Environment } from './environment/environment.ts';
import { missingProgram } from './exec.ts';

const MAX_ERROR_LENGTH = 8000;
const MAX_LINE_BYTES = 64 * 1024;

/** A program's output, no faster than it is taken. `failure` makes the error for an exit status other than 0. */
export async function* streamOutput(
  program: string,
  args: readonly string[],
  env: Environment,
  failure: (stderr: string) => Error,
  input: Iterable<string> | AsyncIterable<Buffer> = [],
): AsyncGenerator<Buffer> {
  const child = spawn(program, args, { env });
  // Input that breaks off, or is not read, shows in the program's exit status.
  pipeline(Readable.from(input), child.stdin, () => {});
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-MAX_ERROR_LENGTH);
  });
  const ended = new Promise<Error | null>((resolve) => {
    child.on('error', (error) => resolve(hasCode(error, 'ENOENT') ? missingProgram(program) : error));
    child.on('close', (code) => resolve(code === 0 ? null : failure(stderr)));
  });
  try {
    yield* child.stdout;
    const error = await ended;
    if (error) throw error;
  } finally {
    child.kill();
  }
}

/** A line, or a piece of one that is too long to hold. */
export interface Line {
  /** In latin1, so that it keeps every byte, and with its line end. */
  text: string;
  /** False for the later pieces of a long line. */
  isStart: boolean;
}

/** Lines come in batches, since an `await` for each would cost more than all else. */
export async function* linesOf(chunks: Iterable<Buffer> | AsyncIterable<Buffer>): AsyncGenerator<Line[]> {
  let rest = '';
  let isStart = true;
  for await (const chunk of chunks) {
    const text = rest + chunk.toString('latin1');
    const lines: Line[] = [];
    let start = 0;
    for (let end = text.indexOf('\n') + 1; end > 0; end = text.indexOf('\n', end) + 1) {
      lines.push({ text: text.slice(start, end), isStart });
      [start, isStart] = [end, true];
    }
    rest = text.slice(start);
    if (rest.length > MAX_LINE_BYTES) {
      lines.push({ text: rest, isStart });
      [rest, isStart] = ['', false];
    }
    yield lines;
  }
  if (rest) yield [{ text: rest, isStart }];
}

export function bytesOf(lines: readonly Line[]): Buffer {
  return Buffer.from(lines.map(({ text }) => text).join(''), 'latin1');
}
