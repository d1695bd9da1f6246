import { KliqueError } from '../errors.ts';

const PART_BYTES = 2 ** 20;
/** A reader that leaves early says nothing, so the oldest stream ends when there are more than this. */
const MAX_OPEN = 16;

/** The streams that one end of a channel offers to the other, which asks for each part in turn. */
export class Streams {
  private readonly open = new Map<number, AsyncIterator<Buffer>>();
  private lastId = 0;

  offer(stream: AsyncIterator<Buffer>): number {
    this.open.set(++this.lastId, stream);
    for (const id of [...this.open.keys()].slice(0, -MAX_OPEN)) this.end(id);
    return this.lastId;
  }

  /** In base64, and null at the end. */
  async read(id: number): Promise<{ data: string | null }> {
    const stream = this.open.get(id);
    if (!stream) throw new KliqueError('The output has broken off.', 'Try again.', 1);
    const chunks: Buffer[] = [];
    for (let bytes = 0; bytes < PART_BYTES; ) {
      const next = await stream.next();
      if (next.done) break;
      chunks.push(next.value);
      bytes += next.value.length;
    }
    if (chunks.length === 0) this.open.delete(id);
    return { data: chunks.length > 0 ? Buffer.concat(chunks).toString('base64') : null };
  }

  close(): void {
    for (const id of this.open.keys()) this.end(id);
  }

  private end(id: number): void {
    void this.open.get(id)?.return?.(null);
    this.open.delete(id);
  }
}

export async function* readStream(read: () => PromiseLike<{ data: string | null }>): AsyncGenerator<Buffer> {
  for (let { data } = await read(); data !== null; { data } = await read()) yield Buffer.from(data, 'base64');
}
