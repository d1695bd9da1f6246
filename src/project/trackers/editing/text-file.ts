import { chmodSync, chownSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { hasCode, KliqueError, messageOf } from '../../../errors.ts';
import { decodeText, type Encoding, encodeText, encodingOf } from '../../../system/encoding.ts';
import { resolveLinks } from '../../../system/within.ts';

const MAX_BYTES = 5 * 1024 * 1024;

interface TextFile {
  text: string;
  encoding: Encoding;
}

/** Null when there is no such file. `name` is for messages. */
export function readTextFile(path: string, name: string): TextFile | null {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new KliqueError(`${name} is not a file.`, 'Move it away and try again.');
    if (stats.size > MAX_BYTES) throw new KliqueError(`${name} is over the limit of 5 MB.`, 'Make it shorter.');
    const bytes = readFileSync(path);
    const encoding = encodingOf(bytes);
    return { text: decodeText(bytes, encoding), encoding };
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'ENAMETOOLONG')) return null;
    if (error instanceof KliqueError) throw error;
    throw new KliqueError(`${name} cannot be read: ${messageOf(error)}`, 'Check the file and its permissions.');
  }
}

/** Changes a file atomically, keeping its encoding, mode and links. With null or the same text, nothing is written. */
export function editTextFile(path: string, name: string, edit: (text: string | null) => string | null): void {
  const file = readTextFile(path, name);
  const text = edit(file?.text ?? null);
  if (text === null || text === file?.text) return;
  if (file?.encoding === 'latin1' && /[\u0100-\uffff]/.test(text)) {
    throw new KliqueError(`${name} is in an encoding that cannot hold what klique has to add.`, 'Save it as UTF-8.');
  }
  writeTextFile(path, name, { text, encoding: file?.encoding ?? 'utf8' });
}

/** Writes atomically, keeping the file's mode and the links that lead to it. */
export function writeTextFile(path: string, name: string, { text, encoding }: TextFile): void {
  try {
    const target = resolveLinks(path);
    mkdirSync(dirname(target), { recursive: true });
    replaceFile(target, encodeText(text, encoding));
  } catch (error) {
    throw new KliqueError(`${name} cannot be written: ${messageOf(error)}`, 'Check its folder and the disk.', 1);
  }
}

/** The temporary file has a fixed name, so a write that is repeated after a crash leaves none among the person's files. */
function replaceFile(path: string, bytes: Buffer): void {
  const temporary = `${path}.klique-draft`;
  const old = statSync(path, { throwIfNoEntry: false });
  rmSync(temporary, { force: true });
  try {
    writeFileSync(temporary, bytes, { flag: 'wx', mode: old?.mode, flush: true });
    if (old && process.getuid?.() === 0) chownSync(temporary, old.uid, old.gid);
    if (old) chmodSync(temporary, old.mode);
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}
