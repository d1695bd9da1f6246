import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { orElse } from '../../errors.ts';
import { commonFolderOf, registeredWorktrees } from '../git/worktrees/links.ts';

/**
 * A checkout and the other working trees of its repository that still exist, which hold the same project. It reads
 * git's own records, since it is asked before each job and must not cost a process.
 */
export function checkoutsBeside(checkout: string): string[] {
  const common = commonFolderOf(checkout);
  if (!common) return [checkout];
  const linked = registeredWorktrees(common).flatMap(({ worktree }) =>
    orElse(() => realpathSync(join(worktree, '.git')), []),
  );
  const others = [common, ...linked].filter((path) => basename(path) === '.git').map((path) => dirname(path));
  return [...new Set([checkout, ...others])];
}
