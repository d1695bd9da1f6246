import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from './git.ts';
import { linkOf } from './git-folders.ts';

export interface Submodule {
  name: string;
  path: string;
}

export async function listSubmodules(git: Git): Promise<Submodule[]> {
  if (!existsSync(join(git.folder, '.gitmodules'))) return [];
  const found = await git.ask(['config', '-z', '--file', '.gitmodules', '--get-regexp', '^submodule\\..*\\.path$']);
  return (found ?? '').split('\0').flatMap((record) => {
    const [, name, path] = /^submodule\.(.+)\.path\n(.+)$/.exec(record) ?? [];
    return name && path ? [{ name, path }] : [];
  });
}

/**
 * Fills the worktree's submodules, from the first of `checkouts` that has the commit: that needs no network,
 * and finds commits that were never pushed. `runSlow` runs a git command that may take long.
 */
export async function fillSubmodules(
  checkouts: readonly Git[],
  worktree: Git,
  runSlow: (git: Git, args: string[]) => Promise<void>,
): Promise<void> {
  for (const { name, path } of await listSubmodules(worktree)) {
    // .gitmodules may still name a submodule that was removed.
    if (!existsSync(join(worktree.folder, path))) continue;
    const copies = checkouts.map((checkout) => checkout.at(join(checkout.folder, path))).filter(isRepository);
    const target = worktree.at(join(worktree.folder, path));
    const wanted = await worktree.resolve(`HEAD:${path}`);
    const update = ['submodule', 'update', '--init', '--checkout', '--', path];
    const holds = await Promise.all(copies.map((copy) => wanted && copy.resolve(`${wanted}^{commit}`)));
    const source = copies.find((_, index) => holds[index]);
    if (source) {
      const fromCheckout = ['-c', `submodule.${name}.url=${source.folder}`, '-c', 'protocol.file.allow=always'];
      await runSlow(worktree, [...fromCheckout, ...update]);
      const url = await source.ask(['remote', 'get-url', 'origin']);
      await target.attempt(url ? ['remote', 'set-url', 'origin', url] : ['remote', 'remove', 'origin']);
    } else {
      await runSlow(worktree, update);
    }
    await fillSubmodules(copies, target, runSlow);
  }
}

/** Points each submodule at its repository in this git folder, which may have moved. False if one is not there. */
export async function relinkSubmodules(git: Git, gitFolder: string): Promise<boolean> {
  for (const { name, path } of await listSubmodules(git)) {
    const [files, own] = [join(git.folder, path), join(gitFolder, 'modules', name)];
    const link = linkOf(files);
    if (!link || existsSync(link)) continue;
    if (!existsSync(own)) return false;
    await git.run(['config', '--file', join(own, 'config'), 'core.worktree', files]);
    writeFileSync(join(files, '.git'), `gitdir: ${own}\n`);
    if (!(await relinkSubmodules(git.at(files), own))) return false;
  }
  return true;
}

/** The submodules that are checked out, each as a git of its own. */
async function openSubmodules(git: Git): Promise<(Submodule & { git: Git })[]> {
  const all = (await listSubmodules(git)).map((one) => ({ ...one, git: git.at(join(git.folder, one.path)) }));
  return all.filter((one) => isRepository(one.git));
}

/** A tree holds only a submodule's commit, so no snapshot shows changes to its files. */
export async function dirtySubmodules(git: Git): Promise<string[]> {
  const dirty: string[] = [];
  for (const submodule of await openSubmodules(git)) {
    const status = await submodule.git.run(['status', '--porcelain', '-unormal', '--ignore-submodules=none']);
    if (status) dirty.push(submodule.path);
  }
  return dirty;
}

/**
 * Puts each submodule back on the commit that the tree names. What it held is kept under refs/klique/ in the
 * submodule's own repository. Returns the paths where something was kept.
 */
export async function resetSubmodules(git: Git, tree: string, dirty: readonly string[]): Promise<string[]> {
  const kept: string[] = [];
  for (const { path, git: submodule } of await openSubmodules(git)) {
    const wanted = await git.resolve(`${tree}:${path}`);
    if (!wanted || (!dirty.includes(path) && wanted === (await submodule.resolve('HEAD')))) continue;
    await submodule.run(['add', '--all']);
    const files = await submodule.run(['write-tree']);
    const commit = await submodule.run(['commit-tree', '--no-gpg-sign', '-p', 'HEAD', files], {
      input: 'Saved by klique',
    });
    await submodule.run(['update-ref', `refs/klique/saved/${commit.slice(0, 7)}`, commit]);
    await submodule.run(['update-ref', '--no-deref', 'HEAD', wanted]);
    await submodule.run(['reset', '--hard', '--quiet']);
    kept.push(path);
  }
  return kept;
}

/** Whether no remote branch or tag of a submodule leads to this commit of it. */
export async function isOnlyHere(git: Git, path: string, commit: string): Promise<boolean> {
  const submodule = git.at(join(git.folder, path));
  const refs =
    isRepository(submodule) &&
    (await submodule.ask(['for-each-ref', '--count=1', '--contains', commit, 'refs/remotes/', 'refs/tags/']));
  return refs === '';
}

function isRepository(git: Git): boolean {
  return existsSync(join(git.folder, '.git'));
}
