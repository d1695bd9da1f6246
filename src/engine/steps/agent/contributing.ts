import { join } from 'node:path';
import { entriesOf } from '../../../system/folders.ts';

const FOLDERS = ['', '.github', 'docs'];
const GUIDE = /^contributing(?:\.(?:md|markdown|rst|txt|adoc))?$/i;

/** The repository's guide for contributors, from the worktree's root. */
export function findContributing(worktree: string): string | null {
  for (const folder of FOLDERS) {
    const guide = entriesOf(join(worktree, folder)).find((entry) => GUIDE.test(entry.name) && !entry.isDirectory());
    if (guide) return join(folder, guide.name);
  }
  return null;
}
