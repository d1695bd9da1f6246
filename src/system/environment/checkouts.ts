import { readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { orElse } from '../../errors.ts';
import { foldersIn } from '../folders.ts';

/**
 * A checkout and the other working trees of its repository, which hold the same project. It reads git's own records,
 * since it is asked before each job and must not cost a process.
 */
export function checkoutsBeside(checkout: string): string[] {
  const own = pathIn(join(checkout, '.git')) ?? join(checkout, '.git');
  const common = pathIn(join(own, 'commondir')) ?? own;
  const linked = foldersIn(join(common, 'worktrees')).flatMap((folder) => pathIn(join(folder, 'gitdir')) ?? []);
  const others = [common, ...linked].filter((path) => basename(path) === '.git').map((path) => dirname(path));
  return [...new Set([checkout, ...others])];
}

/** The path that a file holds. Null unless both exist. */
function pathIn(file: string): string | null {
  return orElse(
    () => realpathSync(resolve(dirname(file), readFileSync(file, 'utf8').replace(/^gitdir: |\r?\n$/g, ''))),
    null,
  );
}
