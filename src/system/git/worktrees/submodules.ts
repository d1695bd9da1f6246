import { existsSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join, normalize } from 'node:path';
import { KliqueError, orElse } from '../../../errors.ts';
import { oneLine } from '../../../text/printable.ts';
import { shellJoin } from '../../../text/shell-quote.ts';
import { entriesOf } from '../../folders.ts';
import { placeWithin } from '../../within.ts';
import { commitTree } from '../commits/create.ts';
import { hasUncommitted } from '../files.ts';
import type { Git } from '../git.ts';
import { detachHead } from '../refs/refs.ts';
import { areMissing, writeTree } from '../trees/objects.ts';
import { linkOf } from './links.ts';
import { isTrustedRepository, markOf } from './sandboxed.ts';

interface Submodule {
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
 * and finds commits that were never pushed. In a sandboxed worktree, any other comes only from an address that
 * `trusted` has in its last commit.
 */
export async function fillSubmodules(checkouts: readonly Git[], worktree: Git, trusted: Git): Promise<void> {
  for (const { name, path } of await listSubmodules(worktree)) {
    // .gitmodules may still name a submodule that was removed.
    if (!existsSync(join(worktree.folder, path))) continue;
    const copies = checkouts.flatMap((checkout) => openInner(checkout, path) ?? []);
    const target = worktree.at(join(worktree.folder, path));
    if (markOf(worktree.folder)) requireEmptyOrOwn(worktree, path);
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
      if (markOf(worktree.folder)) await requireKnownAddress(worktree, name, trusted);
      await worktree.runLogged(update, 'Fetching a submodule');
    }
    await fillSubmodules(copies, target, target);
  }
}

function requireEmptyOrOwn(git: Git, path: string): void {
  const folder = join(git.folder, path);
  if (openInner(git, path) || (isPlace(git, path) && !entriesOf(folder).some(({ name }) => name === '.git'))) return;
  const cause = `The submodule ${oneLine(folder)} is a link, or holds a repository that was made in the sandbox.`;
  throw new KliqueError(cause, 'Put an empty folder in its place, then retry.', 1);
}

/** klique fetches with the person's login, and the sandbox could then read whatever an agent had named. */
async function requireKnownAddress(git: Git, name: string, trusted: Git): Promise<void> {
  const key = `submodule.${name}.url`;
  const url = await git.ask(['config', '--file', '.gitmodules', key]);
  // git prefers the address in its config.
  if (url === null || (await git.config(key))) return;
  if (url === (await trusted.ask(['config', '--blob', 'HEAD:.gitmodules', key]))) return;
  throw new KliqueError(
    oneLine(`.gitmodules gives the submodule ${name} the address ${url}, which ${trusted.folder} does not know.`),
    `If klique may fetch from there, run this in that folder, then retry: ${oneLine(shellJoin(['git', 'config', key, url]))}`,
    1,
  );
}

/** Whether a path from .gitmodules names a place among the files, with no link on the way. */
function isPlace({ folder }: Git, path: string): boolean {
  return orElse(() => placeWithin(folder, path), null) === normalize(path).replace(/\/$/, '');
}

/** Points each submodule at its repository in this git folder, which may have moved. False if one is not there. */
export async function relinkSubmodules(git: Git, gitFolder: string): Promise<boolean> {
  for (const { name, path } of await listSubmodules(git)) {
    const [files, own] = [join(realpathSync(git.folder), path), join(gitFolder, 'modules', name)];
    // An agent may have edited .gitmodules.
    if (!isPlace(git, path) || !own.startsWith(join(gitFolder, 'modules/'))) continue;
    const link = linkOf(files);
    if (!link || existsSync(link)) continue;
    if (!existsSync(own)) return false;
    await git.run(['config', '--file', join(own, 'config'), 'core.worktree', files]);
    rmSync(join(files, '.git'));
    writeFileSync(join(files, '.git'), `gitdir: ${own}\n`, { flag: 'wx' });
    if (!(await relinkSubmodules(git.at(files), own))) return false;
  }
  return true;
}

/** The submodules that are checked out, each as a git of its own. */
async function openSubmodules(git: Git): Promise<(Submodule & { git: Git })[]> {
  return (await listSubmodules(git)).flatMap((one) => {
    const inner = openInner(git, one.path);
    return inner ? { ...one, git: inner } : [];
  });
}

/** A tree holds only a submodule's commit, so no snapshot shows changes to its files. */
export async function dirtySubmodules(git: Git): Promise<string[]> {
  const dirty: string[] = [];
  for (const submodule of await openSubmodules(git)) {
    // In a sandboxed worktree, git does not look into the submodules of a submodule.
    const hasDirtyInner = async () => markOf(git.folder) && (await dirtySubmodules(submodule.git)).length > 0;
    if ((await hasUncommitted(submodule.git)) || (await hasDirtyInner())) dirty.push(submodule.path);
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
  const args = ['for-each-ref', '--count=1', '--contains', commit, 'refs/remotes/', 'refs/tags/'];
  return (await openInner(git, path)?.ask(args)) === '';
}

function openInner(git: Git, path: string): Git | null {
  return isTrustedRepository(git.folder, path) ? git.at(join(git.folder, path)) : null;
}

/** Whether an inner repository has commits that are nowhere else. `twin` is the checkout's copy of it. */
export async function hasOwnCommits(git: Git, gitDir: string, twin: string | undefined): Promise<boolean> {
  // The work tree that its config names may be gone.
  const open = (path: string) => git.with({ GIT_DIR: path, GIT_WORK_TREE: git.folder });
  const commits = await open(gitDir).lines(['rev-list', '--all', '--not', '--remotes']);
  if (commits.length === 0 || !twin || !existsSync(twin)) return commits.length > 0;
  return (await areMissing(open(twin), commits)).includes(true);
}
