import { existsSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { KliqueError } from '../../../errors.ts';
import { readIfPresent } from '../../files.ts';
import { foldersIn, statsOf } from '../../folders.ts';

/** How a worktree and its repository name each other. It is read from the files, as git refuses once a link is broken. */

/** Where a worktree's .git file leads, whether or not that folder exists. */
export function linkOf(worktree: string): string | null {
  const link = join(worktree, '.git');
  const target = statsOf(link)?.isFile() && /^gitdir: (.+)$/m.exec(readIfPresent(link) ?? '')?.[1];
  return target ? resolve(worktree, target) : null;
}

/** The git folder that a checkout shares with all its worktrees. Null when there is no repository. */
export function commonFolderOf(checkout: string): string | null {
  const own = linkOf(checkout) ?? join(checkout, '.git');
  const common = resolve(own, readIfPresent(join(own, 'commondir'))?.trim() ?? '');
  return existsSync(join(common, 'HEAD')) ? realpathSync(common) : null;
}

export function requireRepository(checkout: string): string {
  const common = commonFolderOf(checkout);
  if (common) return common;
  throw new KliqueError(
    `The repository is no longer at ${checkout}. The work so far is kept.`,
    'If it was moved, go on in its new place: klique run. Otherwise put it back, then retry.',
    1,
  );
}

/** Each linked worktree of a repository, with its own git folder. */
export function registeredWorktrees(common: string): { worktree: string; gitFolder: string }[] {
  return foldersIn(join(common, 'worktrees')).flatMap((gitFolder) => {
    const worktree = worktreeOf(gitFolder);
    return worktree ? [{ worktree, gitFolder }] : [];
  });
}

/** A copy of the repository, or another clone, may have taken a worktree over. It is then not klique's to remove. */
export function requireOwnWorktree(checkout: string, worktree: string): void {
  const owner = linkOf(worktree) && commonFolderOf(worktree);
  if (!owner || owner === commonFolderOf(checkout)) return;
  throw new KliqueError(`${worktree} now belongs to another repository, ${owner}.`, 'Remove it from there.', 1);
}

/** Whether the worktree and its git folder each lead to the other. */
export function isLinked(worktree: string): boolean {
  const gitFolder = linkOf(worktree);
  return (
    gitFolder !== null &&
    worktreeOf(gitFolder) === realpathSync(worktree) &&
    readIfPresent(join(gitFolder, 'commondir')) === '../..\n'
  );
}

/** The git folder that the repository still has for a worktree whose links are broken. */
export function findGitFolder(common: string, worktree: string): string | null {
  const named = registeredWorktrees(common).find((one) => one.worktree === realpathSync(worktree));
  if (named) return named.gitFolder;
  const linked = linkOf(worktree);
  // Once git has pruned a folder, it gives that name to the next worktree.
  return linked && existsSync(linked) && !worktreeOf(linked) ? linked : null;
}

/** `git worktree repair` would also rewrite the links of the person's own worktrees. */
export function link(worktree: string, gitFolder: string): void {
  writeFileSync(join(gitFolder, 'commondir'), '../..\n');
  writeFileSync(join(gitFolder, 'gitdir'), `${join(realpathSync(worktree), '.git')}\n`);
  writeFileSync(join(worktree, '.git'), `gitdir: ${gitFolder}\n`);
}

function worktreeOf(gitFolder: string): string | null {
  const text = readIfPresent(join(gitFolder, 'gitdir'));
  return text?.endsWith('/.git\n') ? dirname(resolve(gitFolder, text.trimEnd())) : null;
}

/** Where a submodule's files are, by the config in its git folder. */
export function workTreeOf(gitFolder: string): string | null {
  const path = /^\s*worktree = "?(.+?)"?$/m.exec(readIfPresent(join(gitFolder, 'config')) ?? '')?.[1];
  return path ? resolve(realpathSync.native(gitFolder), path) : null;
}
