import { createHash } from 'node:crypto';
import {
  closeSync,
  constants,
  fstatSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type * as z from 'zod';
import { hasCode, orElse } from '../errors.ts';
import { entriesOf } from './folders.ts';

/** Opening a FIFO would otherwise wait for a writer, and stop the whole process. */
export const WITHOUT_WAITING = constants.O_RDONLY | constants.O_NONBLOCK;
const MAX_READ_BYTES = 2 ** 28;

/** Null for a FIFO, a device or a file that is too large. `flags` are for opening it. */
export function readPlain(path: string, maxBytes = MAX_READ_BYTES, flags = 0): Buffer | null {
  const file = openSync(path, WITHOUT_WAITING | flags);
  try {
    const stats = fstatSync(file);
    // A folder fails as it does for any reader.
    return stats.isDirectory() || (stats.isFile() && stats.size <= maxBytes) ? readFileSync(file) : null;
  } finally {
    closeSync(file);
  }
}

export function readIfPresent(path: string): string | null {
  try {
    return readPlain(path)?.toString() ?? null;
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return null;
    throw error;
  }
}

/** Reads JSON that klique wrote. Null when it is missing, or when a power cut has left it empty, cut short or zeroed. */
export function readStored<T>(path: string, schema: z.ZodType<T>): T | null {
  return parseWithSchema(readIfPresent(path), schema);
}

export function parseWithSchema<T>(text: string | null, schema: z.ZodType<T>): T | null {
  return orElse(() => (text ? schema.parse(JSON.parse(text)) : null), null);
}

/** Readers see the whole file or none of it. Not synced: for files that only have to outlive a process. */
export function writeAtomic(path: string, content: string | Buffer, mode = 0o600): void {
  replace(path, content, { mode });
}

/** Like `writeAtomic`, and it outlives a power cut. write-file-atomic would rename a write that a filling disk cut short. */
export function writeDurably(path: string, content: string | Buffer): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  replace(path, content, { mode: 0o600, flush: true });
  // The rename itself lasts only once its folder is synced.
  syncToDisk(dirname(path));
}

export function syncToDisk(path: string): void {
  const file = openSync(path, 'r');
  try {
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

function replace(path: string, content: string | Buffer, options: { mode: number; flush?: boolean }): void {
  const temporary = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(temporary, content, options);
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/** For what an engine writes as it starts, which it has to manage on a full disk too. */
export function writeIfChanged(path: string, content: string, mode?: number): void {
  if (readIfPresent(path) !== content) writeAtomic(path, content, mode);
}

/**
 * Like `writeDurably`, for text whose form would not show that it is damaged. Its checksum is in the name of an empty file
 * beside it, where no power cut can shorten it.
 */
export function saveWithChecksum(path: string, content: string): void {
  if (readIfPresent(path) === content && matchesChecksum(path)) return;
  const old = checksumsOf(path).filter((sum) => sum !== checksumPath(path, content));
  writeFileSync(checksumPath(path, content), '');
  writeDurably(path, content);
  for (const sum of old) rmSync(sum, { force: true });
}

/** True also of a file that has none. */
export function matchesChecksum(path: string): boolean {
  const sums = checksumsOf(path);
  return sums.length === 0 || sums.includes(checksumPath(path, readIfPresent(path) ?? ''));
}

function checksumPath(path: string, content: string): string {
  return `${path}.sum-${createHash('sha256').update(content).digest('hex').slice(0, 16)}`;
}

function checksumsOf(path: string): string[] {
  const names = entriesOf(dirname(path)).filter(({ name }) => name.startsWith(`${basename(path)}.sum-`));
  return names.map(({ name }) => join(dirname(path), name));
}

/** The start and the end of a file of any size, cut at line ends, with a note of what lies between. */
export function readEnds(path: string, headBytes: number, tailBytes: number): string {
  const file = openSync(path, WITHOUT_WAITING);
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
