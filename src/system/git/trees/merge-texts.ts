import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from '../git.ts';
import { scratchFolderOf } from './private-index.ts';

/** Makes the change from `base` to `theirs` in `ours`. Null if that is not clean. */
export async function mergeTexts(git: Git, ours: string, base: string, theirs: string): Promise<string | null> {
  const folder = mkdtempSync(join(scratchFolderOf(git.folder), 'merge-'));
  try {
    const files = [ours, base, theirs].map((text, index) => {
      writeFileSync(join(folder, String(index)), text);
      return join(folder, String(index));
    });
    const { code, stdout } = await git.attempt(['merge-file', '--quiet', '--stdout', ...files]);
    return code === 0 ? stdout : null;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
