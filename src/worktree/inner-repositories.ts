import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { folderSize } from '../system/folder-size.ts';
import { entriesOf, foldersIn } from '../system/folders.ts';
import { hasUncommitted } from '../system/git/files.ts';
import type { Git } from '../system/git/git.ts';
import { isTrustedRepository } from '../system/git/worktrees/sandboxed.ts';
import { hasOwnCommits } from '../system/git/worktrees/submodules.ts';

/** Submodules and nested repositories go with their worktree, and no ref of the outer repository can hold them. */

/** The worktree's size, and the paths named `.git` below its root. */
export async function measureWorktree(path: string): Promise<{ bytes: number; links: string[] }> {
  const links: string[] = [];
  const bytes = await folderSize(path, (entry) => {
    if (basename(entry) === '.git' && dirname(entry) !== path) links.push(entry);
  });
  return { bytes, links };
}

/** Names the first inner repository whose work is nowhere else, and what it holds. */
export async function innerWork(git: Git, links: readonly string[], checkout: Git): Promise<string | null> {
  for (const link of links.filter(isNotEmpty)) {
    const path = relative(git.folder, dirname(link));
    if (!isTrustedRepository(git.folder, path))
      return `the repository in ${path} was made in the sandbox, so klique runs no git in it`;
    // With GIT_DIR, a damaged one is an error and is not taken for the repository around it.
    const inner = git.at(dirname(link)).with({ GIT_DIR: link });
    if (await hasUncommitted(inner)) return `the repository in ${path} has uncommitted changes`;
    const twin = join(checkout.folder, path, '.git');
    if (await hasOwnCommits(git, link, twin)) return `the repository in ${path} has commits that are nowhere else`;
  }
  return null;
}

/** A submodule's commits lie in the worktree's git folder, also once its files have gone. */
export async function submoduleWork(git: Git, gitFolder: string, checkout: Git): Promise<string | null> {
  const modules = join(gitFolder, 'modules');
  const within = (folder: string): string[] =>
    existsSync(join(folder, 'HEAD')) ? [folder, ...within(join(folder, 'modules'))] : foldersIn(folder).flatMap(within);
  for (const folder of within(modules)) {
    const name = relative(modules, folder);
    const twins = [join(gitFolder, '..', '..', 'modules', name), join(checkout.folder, name, '.git')];
    if (await hasOwnCommits(git, folder, twins.find(existsSync)))
      return `the submodule ${name} has commits that are nowhere else`;
  }
  return null;
}

/** Some tools leave an empty `.git` in their caches as a marker. */
function isNotEmpty(link: string): boolean {
  const stats = statSync(link, { throwIfNoEntry: false });
  return stats?.isDirectory() ? entriesOf(link).length > 0 : Boolean(stats?.size);
}
