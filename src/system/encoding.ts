import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { KliqueError, messageOf } from '../errors.ts';

/** UTF-16 is known by its byte-order mark. `latin1` stands for any bytes that are not UTF-8, and gives them back. */
export type Encoding = 'utf8' | 'utf8-bom' | 'utf-16le' | 'utf-16be' | 'latin1';

export function encodingOf(bytes: Buffer): Encoding {
  const start = bytes.toString('hex', 0, 3);
  if (/^(fffe|feff)/.test(start)) return start.startsWith('ff') ? 'utf-16le' : 'utf-16be';
  if (!isUtf8(bytes)) return 'latin1';
  return start === 'efbbbf' ? 'utf8-bom' : 'utf8';
}

/** The text without its byte-order mark. Bytes that are not UTF-8 become U+FFFD, unless `encoding` is `latin1`. */
export function decodeText(bytes: Buffer, encoding?: Encoding): string {
  // TextDecoder's "latin1" is Windows-1252, which `encodeText` could not undo.
  if (encoding === 'latin1') return bytes.toString('latin1');
  const found = encoding ?? encodingOf(bytes);
  return new TextDecoder(found.startsWith('utf-16') ? found : 'utf-8').decode(bytes);
}

export function encodeText(text: string, encoding: Encoding): Buffer {
  if (encoding === 'utf8' || encoding === 'latin1') return Buffer.from(text, encoding);
  const bytes = Buffer.from(`\ufeff${text}`, encoding === 'utf8-bom' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

/** Like `decodeText`, but any other encoding than UTF-8 and UTF-16 is refused, since a guess would change the words. */
export function decodeStrictly(bytes: Buffer, name: string): string {
  const text = decodeText(bytes);
  const bad = text.includes('\0') ? '\0' : encodingOf(bytes) === 'latin1' ? '\ufffd' : null;
  if (bad === null) return text;
  const line = text.slice(0, text.indexOf(bad)).split('\n').length;
  const cause =
    bad === '\0'
      ? 'has a NUL byte: the file is binary, UTF-32, or UTF-16 with no byte-order mark'
      : 'is not valid UTF-8: the file has another encoding, such as Windows-1252';
  throw new KliqueError(`${name}:${line}: this line ${cause}.`, 'Save it as UTF-8.');
}

/** Reads a plan or a config. `name` is for messages. */
export function readStrictly(path: string, name: string): string {
  try {
    return decodeStrictly(readFileSync(path), name);
  } catch (error) {
    if (error instanceof KliqueError) throw error;
    throw new KliqueError(`${name} cannot be read: ${messageOf(error)}`, 'Check its permissions.');
  }
}
