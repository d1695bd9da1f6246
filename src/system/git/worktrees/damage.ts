import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readIfPresent, stampOf } from '../../files.ts';
import { entriesOf, statsOf } from '../../folders.ts';
import type { Git } from '../git.ts';
import { gitFolderOf } from '../trees/private-index.ts';
import { commonFolderOf, requireRepository } from './links.ts';

/** git syncs neither an index nor a ref, so a power cut can leave one empty, cut short or full of NUL bytes. */

const REF = /^(ref: refs\/.+\n|[0-9a-f]{40}|[0-9a-f]{64})\s*$/;
const CHECKSUM_BYTES = { sha1: 20, sha256: 32 };

/** By path, the stamp of an index that was found whole. */
const wholeIndexes = new Map<string, string>();

/** git can neither move nor delete a damaged ref. Says whether there was one. */
export function removeDamagedRef({ folder }: Git, ref: string): boolean {
  const common = commonFolderOf(folder);
  const path = common && join(common, ref);
  if (!path || !statsOf(path)?.isFile() || REF.test(readIfPresent(path) ?? '')) return false;
  rmSync(path, { force: true });
  return true;
}

/** One damaged ref makes `git gc` and `git fetch` fail. Those of saved work have their commit in their name. */
export async function repairKliqueRefs(git: Git, folder = 'refs/klique'): Promise<void> {
  for (const entry of entriesOf(join(requireRepository(git.folder), folder))) {
    const ref = `${folder}/${entry.name}`;
    if (entry.isDirectory()) await repairKliqueRefs(git, ref);
    else if (!ref.endsWith('.lock') && removeDamagedRef(git, ref)) {
      const named = /^refs\/klique\/saved\/.*-([0-9a-f]{7})$|\/([0-9a-f]{40,})$/.exec(ref);
      if (named) await git.attempt(['update-ref', ref, named[1] ? `${named[1]}^{commit}` : `${named[2]}`]);
    }
  }
}

/** Puts a damaged branch on this commit, or else on the last in its reflog. Says whether it had to. */
export async function repairBranch(git: Git, branch: string, known?: string | null): Promise<boolean> {
  const ref = `refs/heads/${branch}`;
  if (!removeDamagedRef(git, ref)) return false;
  const reflog = readIfPresent(join(requireRepository(git.folder), 'logs', ref)) ?? '';
  const commit = known ?? [...reflog.matchAll(/^[0-9a-f]+ ([0-9a-f]{40,}) /gm)].at(-1)?.[1];
  if (commit) await git.run(['update-ref', ref, commit]);
  return true;
}

export function hasHead(worktree: string): boolean {
  return REF.test(readIfPresent(join(gitFolderOf(worktree), 'HEAD')) ?? '');
}

/** Without a HEAD, git does not take the folder for a repository. */
export function writeHead(worktree: string, commit: string): void {
  writeFileSync(join(gitFolderOf(worktree), 'HEAD'), `${commit}\n`);
}

export async function isIndexWhole(git: Git): Promise<boolean> {
  const path = join(gitFolderOf(git.folder), 'index');
  const stamp = stampOf(path);
  if (wholeIndexes.get(path) !== stamp && existsSync(path) && (await hasItsChecksum(git, readFileSync(path))))
    wholeIndexes.set(path, stamp);
  return wholeIndexes.get(path) === stamp;
}

/** Makes a lost or damaged index again from a tree, and says whether it had to. */
export async function repairIndex(git: Git, tree: string): Promise<boolean> {
  if (await isIndexWhole(git)) return false;
  rmSync(join(gitFolderOf(git.folder), 'index'), { force: true });
  await git.run(['read-tree', tree]);
  // What a sparse checkout leaves out would otherwise count as deleted.
  if (await git.isOn('core.sparseCheckout')) await git.run(['sparse-checkout', 'reapply']);
  return true;
}

/** An index ends in its own checksum, which git does not verify as it reads. */
async function hasItsChecksum(git: Git, index: Buffer): Promise<boolean> {
  if (index.toString('latin1', 0, 4) !== 'DIRC') return false;
  const matches = ([hash, bytes]: [string, number]) =>
    createHash(hash).update(index.subarray(0, -bytes)).digest().equals(index.subarray(-bytes));
  if (Object.entries(CHECKSUM_BYTES).some(matches)) return true;
  const isUnsummed = index.subarray(-CHECKSUM_BYTES.sha1).every((byte) => byte === 0);
  return isUnsummed && ((await git.isOn('index.skipHash')) || (await git.isOn('feature.manyFiles')));
}
