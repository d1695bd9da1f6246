import { lstatSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';

const BLOCK_BYTES = 512;
const FILES_PER_TURN = 200;

/** The disk space that a folder takes. It follows no link, and lets the engine work on meanwhile. */
export async function folderSize(folder: string, onEntry: (path: string, bytes: number) => void = () => {}) {
  let total = 0;
  // A folder that is in use changes under the walk.
  for (const [index, name] of (await readdir(folder).catch(() => [])).entries()) {
    if (index > 0 && index % FILES_PER_TURN === 0) await nextTurn();
    const path = join(folder, name);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) continue;
    const inner: number = stats.isDirectory() ? await folderSize(path, onEntry) : 0;
    const bytes = stats.blocks * BLOCK_BYTES + inner;
    onEntry(path, bytes);
    total += bytes;
  }
  return total;
}
