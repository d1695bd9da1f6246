import { join } from 'node:path';
import { readIfPresent } from '../../files.ts';
import type { Checkout } from '../checkout.ts';
import { linkOf } from '../worktrees/links.ts';

interface Busy {
  path: string;
  operation: 'rebase' | 'bisect';
}

/** The checkout that is rebasing or bisecting a branch. git lists it as on no branch, and will come back to this one. */
export function busyWith(checkouts: readonly Checkout[], branch: string): Busy | null {
  for (const { path } of checkouts) {
    const gitFolder = linkOf(path) ?? join(path, '.git');
    const names = (file: string, line: string) => readIfPresent(join(gitFolder, file))?.split('\n').includes(line);
    const ofRebase = ['rebase-merge/head-name', 'rebase-apply/head-name', 'rebase-merge/update-refs'];
    if (ofRebase.some((file) => names(file, `refs/heads/${branch}`))) return { path, operation: 'rebase' };
    if (names('BISECT_START', branch)) return { path, operation: 'bisect' };
  }
  return null;
}
