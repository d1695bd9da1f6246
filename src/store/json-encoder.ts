const COMMA = 0x2c;

/** Gives the bytes of `JSON.stringify` for plain data. It encodes a task once, and not again with each save. */
export class JsonEncoder {
  /** The bytes of each frozen item of a list. What is frozen in the state is so all the way down. */
  private readonly known = new WeakMap<object, Uint8Array>();
  private buffer = Buffer.alloc(0);
  private length = 0;

  /** The next call overwrites the result, since a new buffer each time keeps the garbage collector busy. */
  encode(data: object): Buffer {
    this.length = 0;
    this.add(data);
    return this.buffer.subarray(0, this.length);
  }

  private add(value: unknown): void {
    if (Array.isArray(value) && value.every(isFrozenObject)) this.addItems(value);
    else if (typeof value === 'object' && value !== null && !Array.isArray(value)) this.addFields(value);
    else this.addText(JSON.stringify(value));
  }

  private addFields(value: object): void {
    const fields = Object.entries(value).filter(([, field]) => field !== undefined);
    this.addText('{');
    for (const [index, [key, field]] of fields.entries()) {
      this.addText(`${index > 0 ? ',' : ''}${JSON.stringify(key)}:`);
      this.add(field);
    }
    this.addText('}');
  }

  private addItems(items: readonly object[]): void {
    this.addText('[');
    const start = this.length;
    for (const item of items) {
      const bytes = this.known.get(item) ?? this.learn(item);
      this.makeRoom(bytes.length + 1);
      if (this.length > start) this.buffer[this.length++] = COMMA;
      this.buffer.set(bytes, this.length);
      this.length += bytes.length;
    }
    this.addText(']');
  }

  private learn(item: object): Uint8Array {
    // Buffer.from would cut the bytes from a shared block of 8 KB, and so keep all of that alive.
    const bytes = new TextEncoder().encode(JSON.stringify(item));
    this.known.set(item, bytes);
    return bytes;
  }

  private addText(text: string): void {
    this.makeRoom(Buffer.byteLength(text));
    this.length += this.buffer.write(text, this.length);
  }

  private makeRoom(bytes: number): void {
    const needed = this.length + bytes;
    if (needed > this.buffer.length) this.buffer = Buffer.concat([this.buffer], 2 * needed);
  }
}

function isFrozenObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null && Object.isFrozen(value);
}
