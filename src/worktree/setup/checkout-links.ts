import { lstatSync, readlinkSync, realpathSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode, orElse } from '../../errors.ts';
import { listFiles } from '../../system/git/files.ts';
import type { Git } from '../../system/git/git.ts';
import { atEntry } from '../../system/within.ts';

/**
 * Takes a worktree's untracked links to folders of the checkout away for a while. Through one, a repeated `ln -s` or
 * `cp -r` would write into the checkout. Those that `act` does not make again are put back.
 */
export async function withoutCheckoutLinks(git: Git, checkout: string, act: () => Promise<void>): Promise<void> {
  const [inside, own] = [`${realpathSync(checkout)}/`, `${realpathSync(git.folder)}/`];
  const links = (await listFiles(git, 'untracked')).flatMap((name) => {
    const path = join(git.folder, name);
    const folder = linkedFolder(path);
    return folder?.startsWith(inside) && !folder.startsWith(own) ? { path, target: readlinkSync(path) } : [];
  });
  for (const { path } of links) rmSync(path);
  try {
    await act();
  } finally {
    for (const { path, target } of links) atEntry(git.folder, path, (entry) => putBack(entry, target));
  }
}

function linkedFolder(path: string): string | null {
  // A link that leads nowhere can do no harm.
  return orElse(
    () => (lstatSync(path).isSymbolicLink() && statSync(path).isDirectory() ? `${realpathSync(path)}/` : null),
    null,
  );
}

function putBack(path: string, target: string): void {
  try {
    symlinkSync(target, path);
  } catch (error) {
    // Something stands in its place now, or the folder that held it has gone.
    if (!hasCode(error, 'EEXIST', 'ENOENT')) throw error;
  }
}
