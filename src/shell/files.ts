import { closeSync, fstatSync, openSync, readFileSync, readSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { hasCode } from '../errors.ts';

export function readIfPresent(path: string): string | null {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return null;
    throw error;
  }
}

/** Readers see the whole file or none of it. Not synced: for files that only have to outlive a process. */
export function dropFile(path: string, content: string): void {
  const temporary = `${path}.${process.pid}.tmp`;
  writeFileSync(temporary, content, { mode: 0o600 });
  renameSync(temporary, path);
}

/** The start and the end of a file of any size, cut at line ends, with a note of what lies between. */
export function readEnds(path: string, headBytes: number, tailBytes: number): string {
  const file = openSync(path, 'r');
  try {
    const { size } = fstatSync(file);
    const read = (start: number, length: number) => {
      const buffer = Buffer.alloc(length);
      return buffer.toString('utf8', 0, readSync(file, buffer, 0, length, start));
    };
    if (size <= headBytes + tailBytes) return read(0, size);
    const head = read(0, headBytes);
    const tail = read(size - tailBytes, tailBytes);
    const note = `[… about ${Math.ceil((size - headBytes - tailBytes) / 1024)} KB left out …]\n`;
    return head.slice(0, head.lastIndexOf('\n') + 1) + note + tail.slice(tail.trimEnd().indexOf('\n') + 1);
  } finally {
    closeSync(file);
  }
}

/** Text as editors save it: UTF-8 or UTF-16, with or without a byte-order mark. */
export function decodeText(bytes: Buffer): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder('utf-16le').decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder('utf-16be').decode(bytes);
  return new TextDecoder().decode(bytes);
}

/** Changes whenever the file does. */
export function stampOf(path: string): string {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(path);
    return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  } catch {
    // Reading it tells why, if that matters.
    return 'absent';
  }
}
