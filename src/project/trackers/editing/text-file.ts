import {
  chmodSync,
  chownSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { hasCode, KliqueError, messageOf, orElse } from '../../../errors.ts';
import { decodeText, type Encoding, encodeText, encodingOf } from '../../../system/files.ts';

const MAX_BYTES = 5 * 1024 * 1024;
const MAX_LINKS = 40;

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

/** The path from `root` at which a file really lies, or would. One that leads out, or into git's files, is refused. */
export function placeWithin(root: string, name: string): string {
  const inside = relative(realpathSync(root), resolveLinks(resolve(root, name)));
  const parts = inside.toLowerCase().split('/');
  if (!isAbsolute(inside) && parts[0] !== '..' && !parts.includes('.git')) return inside;
  throw new KliqueError(
    `${name} leads out of the files of ${root}, so klique does not use it.`,
    'Keep the file itself in the repository, not a link to it.',
  );
}

/** Like realpath, but also for a file that is not there yet and a link that points at nothing. */
function resolveLinks(path: string, links = 0): string {
  try {
    return realpathSync(path);
  } catch {
    if (links > MAX_LINKS) throw new KliqueError(`${path} is a loop of links.`, 'Remove the link.');
    const folder = resolveLinks(dirname(path), links);
    const place = join(folder, basename(path));
    const target = orElse(() => readlinkSync(place), null);
    return target === null ? place : resolveLinks(resolve(folder, target), links + 1);
  }
}
