import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { RAW } from '../diff/diff.ts';
import type { Git } from '../git.ts';
import { scratchFolderOf } from './private-index.ts';

const MAX_MERGED_BYTES = 16 * 2 ** 20;

/** Makes the change from `base` to `theirs` in `ours`, and returns the new blob. Null if that is not clean. */
export async function mergeBlobs(git: Git, ours: string, base: string, theirs: string): Promise<string | null> {
  const folder = mkdtempSync(join(scratchFolderOf(git.folder), 'merge-'));
  try {
    for (const [name, object] of Object.entries({ ours, base, theirs })) {
      if (Number(await git.run(['cat-file', '-s', object])) > MAX_MERGED_BYTES) return null;
      writeFileSync(join(folder, name), (await git.attempt(['cat-file', 'blob', object], RAW)).stdout, 'latin1');
    }
    const files = ['ours', 'base', 'theirs'].map((name) => join(folder, name));
    if ((await git.attempt(['merge-file', '--quiet', ...files])).code !== 0) return null;
    return await git.run(['hash-object', '-w', '--no-filters', join(folder, 'ours')]);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
