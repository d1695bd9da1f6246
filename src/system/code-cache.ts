import {
  closeSync,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { orElse } from '../errors.ts';
import { homeFolder } from './home-folder.ts';

/**
 * Loads a bundle with the bytecode that the same `use` of it compiled last time. Compiling is most of a command's time,
 * and Node 20 keeps no such cache itself. `hash` is the bundle's, since V8 compares only the source's length.
 */
export function loadCached(path: string, hash: string, use: string): unknown {
  const kind = `${/^[a-z]{1,12}$/.test(use) ? use : 'other'}-`;
  const name = `${kind}${hash}-${process.version}-${process.arch}`;
  // The second is for a klique that was installed by another user.
  const caches = [dirname(path), homeFolder()].map((folder) => join(folder, 'cache', name));
  const [beside = '', atHome = ''] = caches;
  // A cache that cannot be read or written only makes klique slower.
  const cachedData = orElse(() => readFileSync(beside), null) ?? orElse(() => readIfOwn(atHome), undefined);
  const script = new Script(readFileSync(path, 'latin1'), { filename: path, cachedData });
  const isOutdated = (other: string) => other.startsWith(kind) && !other.includes(hash);
  if (!cachedData || script.cachedDataRejected)
    process.once('exit', () => caches.some((cache) => keep(cache, script, isOutdated)));
  const module = { exports: {} };
  script.runInThisContext()(module, createRequire(path), path);
  return module.exports;
}

/** It is code, and KLIQUE_HOME may be a folder that others can write to. */
function readIfOwn(path: string): Buffer | undefined {
  const file = openSync(path, 'r');
  try {
    const { uid, mode } = fstatSync(file);
    return uid === process.getuid?.() && (mode & 0o022) === 0 ? readFileSync(file) : undefined;
  } finally {
    closeSync(file);
  }
}

/** V8 trusts what it is given, so the file has to be whole. */
function keep(cache: string, script: Script, isOutdated: (name: string) => boolean): boolean {
  const temporary = `${cache}.${process.pid}`;
  const isKept = orElse(() => {
    if (!existsSync(dirname(cache))) mkdirSync(dirname(cache), { mode: 0o755 });
    writeFileSync(temporary, script.createCachedData(), { flush: true, mode: 0o644 });
    renameSync(temporary, cache);
    for (const name of readdirSync(dirname(cache)).filter(isOutdated)) rmSync(join(dirname(cache), name));
    return true;
  }, false);
  orElse(() => rmSync(temporary, { force: true }), null);
  return isKept;
}
