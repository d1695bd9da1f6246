import { existsSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { entriesOf, foldersIn } from '../../system/folders.ts';
import type { Git } from '../../system/git/git.ts';

/** Submodules and nested repositories go with their worktree, and no ref of the outer repository can hold them. */

/** The first whose work is nowhere else, with what it holds. `links` are the paths named `.git` below the root. */
export async function innerWork(git: Git, links: readonly string[], checkout: Git): Promise<string | null> {
  for (const link of links.filter(isNotEmpty)) {
    const path = relative(git.folder, dirname(link));
    // With GIT_DIR, a damaged one is an error and is not taken for the repository around it.
    const inner = git.at(dirname(link)).with({ GIT_DIR: link });
    const status = ['-c', 'core.fsmonitor=false', 'status', '--porcelain', '-unormal', '--ignore-submodules=none'];
    if (await inner.run(status)) return `the repository in ${path} has uncommitted changes`;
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

/** `twin` is the checkout's copy of the same repository, from which klique fills a submodule. */
async function hasOwnCommits(git: Git, gitDir: string, twin: string | undefined): Promise<boolean> {
  // The work tree that its config names may be gone.
  const open = (path: string) => git.with({ GIT_DIR: path, GIT_WORK_TREE: git.folder });
  const commits = await open(gitDir).run(['rev-list', '--all', '--not', '--remotes']);
  if (!commits || !twin || !existsSync(twin)) return commits !== '';
  return / missing$/m.test(await open(twin).run(['cat-file', '--batch-check'], { input: `${commits}\n` }));
}

/** Some tools leave an empty `.git` in their caches as a marker. */
function isNotEmpty(link: string): boolean {
  const stats = statSync(link, { throwIfNoEntry: false });
  return stats?.isDirectory() ? entriesOf(link).length > 0 : Boolean(stats?.size);
}
