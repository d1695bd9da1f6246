import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { commitTree } from '../commits/create.ts';
import { hasUncommitted } from '../files.ts';
import type { Git } from '../git.ts';
import { detachHead } from '../refs/refs.ts';
import { areMissing, writeTree } from '../trees/objects.ts';
import { linkOf } from './links.ts';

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
 * and finds commits that were never pushed.
 */
export async function fillSubmodules(checkouts: readonly Git[], worktree: Git): Promise<void> {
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
      await worktree.runLogged([...fromCheckout, ...update], 'Fetching a submodule');
      const url = await source.ask(['remote', 'get-url', 'origin']);
      await target.attempt(url ? ['remote', 'set-url', 'origin', url] : ['remote', 'remove', 'origin']);
    } else {
      await worktree.runLogged(update, 'Fetching a submodule');
    }
    await fillSubmodules(copies, target);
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
    if (await hasUncommitted(submodule.git)) dirty.push(submodule.path);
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
    const commit = await commitTree(submodule, await writeTree(submodule), ['HEAD'], 'Saved by klique');
    await submodule.run(['update-ref', `refs/klique/saved/${commit.slice(0, 7)}`, commit]);
    await detachHead(submodule, wanted);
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

/** Whether an inner repository has commits that are nowhere else. `twin` is the checkout's copy of it. */
export async function hasOwnCommits(git: Git, gitDir: string, twin: string | undefined): Promise<boolean> {
  // The work tree that its config names may be gone.
  const open = (path: string) => git.with({ GIT_DIR: path, GIT_WORK_TREE: git.folder });
  const commits = await open(gitDir).lines(['rev-list', '--all', '--not', '--remotes']);
  if (commits.length === 0 || !twin || !existsSync(twin)) return commits.length > 0;
  return (await areMissing(open(twin), commits)).includes(true);
}
