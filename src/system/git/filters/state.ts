import { lstatSync } from 'node:fs';
import { mkdir, readdir, symlink } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { entriesOf } from '../../folders.ts';
import type { Git } from '../git.ts';
import { linkOf, requireRepository } from '../worktrees/links.ts';

/** What git and klique keep in a git folder, and the large stores whose tools find the shared one themselves. */
const NOT_A_FILTERS =
  /^([A-Z_]+|.*\.lock|(shared)?index(\..*)?|config(\..*)?|gc\..*|rebase-.*|fsmonitor.*|branches|common|commondir|description|gitdir|hooks|info|locked|logs|lost-found|modules|objects|packed-refs|refs|reftable|remotes|rr-cache|sequencer|shallow|worktrees|klique|annex|lfs|svn)$/;

/**
 * Filters such as git-crypt and transcrypt look for their keys in the git folder of the worktree that they run in.
 * Each file gets a link of its own, so locking the worktree costs no key. Locking the checkout takes the keys and the
 * filter away, but leaves the worktree's files in plain text: `guard.ts` keeps those out of git.
 */
export async function shareFilterState(checkout: Git, gitFolder: string): Promise<void> {
  const keys = await checkout.ask(['config', '--name-only', '--get-regexp', '^filter\\.']);
  if (!keys?.split('\n').some((key) => !key.startsWith('filter.lfs.'))) return;
  const common = requireRepository(checkout.folder);
  for (const source of new Set([linkOf(checkout.folder) ?? common, common])) {
    for (const { name } of entriesOf(source).filter(({ name }) => !NOT_A_FILTERS.test(name))) {
      await linkFiles(join(source, name), join(gitFolder, name));
    }
  }
}

async function linkFiles(from: string, to: string): Promise<void> {
  if (lstatSync(from, { throwIfNoEntry: false })?.isDirectory()) {
    await mkdir(to, { recursive: true, mode: 0o700 });
    for (const name of await readdir(from)) await linkFiles(join(from, name), join(to, name));
  } else if (!lstatSync(to, { throwIfNoEntry: false })) {
    // A relative link survives a move of the repository.
    await symlink(relative(dirname(to), from), to);
  }
}
