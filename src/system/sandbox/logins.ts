import { closeSync, constants, fstatSync, openSync, readFileSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { orElse } from '../../errors.ts';
import { parseWithSchema, readIfPresent, writeAtomic, writeDurably } from '../files.ts';
import { made } from './path-rules.ts';

// A CLI has to save each token that it renews, since the old one stops working. But its login file cannot simply be
// writable: some can name a command, and a CLI that renames a new file into place cannot do so over a mount. So all
// sandboxes share a copy, in a folder where they can also lock it, and klique carries only tokens back.

/** klique's folder within a CLI's own. A sandbox shows only the parts that are named for it. */
export const OWN_FOLDER = 'klique';

const TOKEN_FIELD = /^(?:(?:access|refresh)(?:_?token)?|id_token|expir\w+|last_refresh)$/i;
const MAX_BYTES = 2 ** 20;
const objectSchema = z.record(z.string(), z.unknown());

/** Brings the copy of a login file up to date for a launch, and gives its path. Null when there is no such login. */
export function copyLogin(path: string): string | null {
  const { copy, base } = copiesOf(path);
  if (!parseWithSchema(readIfPresent(path), objectSchema)) {
    for (const stale of [dirname(copy), base]) rmSync(stale, { recursive: true, force: true });
    return null;
  }
  if (!readCopy(copy) || !parseWithSchema(readIfPresent(base), objectSchema)) {
    rmSync(copy, { recursive: true, force: true });
    made(dirname(copy));
    writeCopy(path, readFileSync(path, 'utf8'));
  }
  syncLogin(path);
  return copy;
}

/** Carries tokens that were renewed in a sandbox to the person's file, and any change of that file to the copy. */
export function syncLogin(path: string): void {
  const copies = copiesOf(path);
  const [own, base] = [path, copies.base].map((file) => parseWithSchema(readIfPresent(file), objectSchema));
  const copy = readCopy(copies.copy);
  // A file that is being written is left for the next time.
  if (!own || !base || !copy) return;
  const merged = withRenewed(own, base, copy);
  const text = JSON.stringify(merged, null, 2);
  if (!isDeepStrictEqual(merged, own)) writeDurably(realpathSync.native(path), text);
  if (!isDeepStrictEqual(merged, copy)) writeCopy(path, text);
  else if (!isDeepStrictEqual(merged, base)) writeAtomic(copies.base, text);
}

/** `base` is what both files last held. Where both have changed, the person's counts. */
function withRenewed(own: unknown, base: unknown, copy: unknown, field = ''): unknown {
  const [inOwn, inBase, inCopy] = [own, base, copy].map((value) => objectSchema.safeParse(value).data);
  if (!inOwn) return TOKEN_FIELD.test(field) && own === base && typeof copy === typeof own && own !== null ? copy : own;
  return Object.fromEntries(
    Object.entries(inOwn).map(([name, value]) => [name, withRenewed(value, inBase?.[name], inCopy?.[name], name)]),
  );
}

function copiesOf(path: string): { copy: string; base: string } {
  const folder = join(dirname(path), OWN_FOLDER, basename(path, '.json'));
  return { copy: join(folder, basename(path)), base: `${folder}.base` };
}

/** An agent may have put a link, a FIFO or a huge file in its place. */
function readCopy(path: string): Record<string, unknown> | null {
  const file = orElse(() => openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK), null);
  if (file === null) return null;
  try {
    const stats = fstatSync(file);
    return stats.isFile() && stats.size <= MAX_BYTES ? parseWithSchema(readFileSync(file, 'utf8'), objectSchema) : null;
  } finally {
    closeSync(file);
  }
}

/** The new file is made where no agent can have left a link under its name. */
function writeCopy(path: string, text: string): void {
  const { copy, base } = copiesOf(path);
  writeAtomic(`${base}.next`, text);
  renameSync(`${base}.next`, copy);
  writeAtomic(base, text);
}
