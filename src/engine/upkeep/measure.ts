import { lstatSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';

const BLOCK_BYTES = 512;

/** The room that a folder takes. It follows no link, and lets the engine work on between two folders. */
export async function measure(folder: string, onEntry: (path: string, bytes: number) => void = () => {}) {
  let total = 0;
  // A folder that is in use changes under the walk.
  for (const name of await readdir(folder).catch(() => [])) {
    const path = join(folder, name);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) continue;
    const inner: number = stats.isDirectory() ? await measure(path, onEntry) : 0;
    const bytes = stats.blocks * BLOCK_BYTES + inner;
    onEntry(path, bytes);
    total += bytes;
  }
  return total;
}
