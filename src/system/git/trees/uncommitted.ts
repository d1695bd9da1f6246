import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { entriesOf } from '../../folders.ts';
import type { Git } from '../git.ts';

const MAX_LISTED = 40;
const MAX_VISITED = 20_000;
/** A folder with more entries is named as a whole. */
const MAX_SPELLED_OUT = 5;
const CACHE = /^coverage\/$|(?:^|\/)(?:__pycache__|htmlcov|\.nyc_output|\.(?:pytest|mypy|ruff)_cache|\.DS_Store)\/?$/;

/** The files and folders that git does not track in these worktrees, and that another folder lacks. */
export async function filesBeyond(
  worktrees: readonly Git[],
  other: string,
  isOneThing: (folder: string) => boolean,
): Promise<string[]> {
  const lacking = new Set<string>();
  for (const git of worktrees) {
    const untracked = (await git.ask(['ls-files', '--others', '--directory', '-z'])) ?? '';
    // Breadth first, so that the bounds cut off only what lies deepest.
    const queue = untracked.split('\0').filter(Boolean);
    for (const [visited, path] of queue.entries()) {
      if (visited >= MAX_VISITED || lacking.size >= MAX_LISTED) break;
      if (CACHE.test(path)) continue;
      const inside = path.endsWith('/') ? entriesOf(join(git.folder, path)) : [];
      const isLacking = !existsSync(join(other, path));
      const isSmall = inside.length > 0 && inside.length <= MAX_SPELLED_OUT && !isOneThing(path);
      if (isLacking && !isSmall) lacking.add(path);
      else for (const entry of inside) queue.push(path + entry.name + (entry.isDirectory() ? '/' : ''));
    }
  }
  return [...lacking];
}
