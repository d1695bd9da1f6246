import { closeSync, openSync, readSync, statSync } from 'node:fs';

const CHUNK_BYTES = 16 * 2 ** 20;

/** The lines of a growing file that are JSON objects. Each byte is read once. */
export class JsonLines {
  private readonly values: unknown[] = [];
  private offset = 0;

  /** `keep` gives what to hold of each line, for a file that is too large to hold whole. */
  constructor(
    private readonly path: string,
    private readonly keep: (line: unknown) => unknown[] = (line) => [line],
  ) {}

  /** Null while there is no such file. */
  read(): unknown[] | null {
    const stats = statSync(this.path, { throwIfNoEntry: false });
    if (!stats?.isFile()) return null;
    while (this.offset < stats.size && this.readChunk(stats.size));
    return this.values;
  }

  private readChunk(size: number): boolean {
    const buffer = Buffer.alloc(Math.min(size - this.offset, CHUNK_BYTES));
    const file = openSync(this.path, 'r');
    readSync(file, buffer, 0, buffer.length, this.offset);
    closeSync(file);
    // A line that fills a whole chunk is passed over.
    const whole = buffer.lastIndexOf('\n') + 1 || (buffer.length === CHUNK_BYTES ? CHUNK_BYTES : 0);
    this.offset += whole;
    for (const line of buffer.toString('utf8', 0, whole).split('\n')) {
      try {
        if (line.startsWith('{')) this.values.push(...this.keep(JSON.parse(line)));
      } catch {
        // Programs print other things between their JSON.
      }
    }
    return whole > 0;
  }
}
