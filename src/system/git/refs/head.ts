import { existsSync, readFileSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { readIfPresent } from '../../files.ts';
import { statsOf } from '../../folders.ts';
import { type Change, changesBetween, type Entry, isAbsent } from '../diff/diff.ts';
import type { Git } from '../git.ts';
import { streamGit } from '../stream.ts';
import { makeTree } from '../trees/objects.ts';
import { editTree, gitFolderOf, scratchFolderOf, stageTree } from '../trees/private-index.ts';
import { attachHead } from './refs.ts';

const OPERATIONS = {
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  // All that shows of a series of picks once its conflict has been committed.
  sequencer: 'cherry-pick',
};

/** With reftable storage these are refs, and no files. */
const IN_REFTABLE = ['CHERRY_PICK_HEAD', 'REVERT_HEAD'];

export interface Head {
  /** Null on an orphan branch. */
  commit: string | null;
  isOnBranch: boolean;
  /** The branch's own commit. Null when it was deleted. */
  tip: string | null;
  /** A merge, rebase, cherry-pick or revert that was begun and not finished. */
  unfinished: string | null;
}

export async function readHead(git: Git, branch: string): Promise<Head> {
  const gitFolder = gitFolderOf(git.folder);
  const written = /^ref: (.+)$/m.exec(readFileSync(join(gitFolder, 'HEAD'), 'utf8'))?.[1];
  // With reftable storage the file is only a placeholder.
  const isReftable = written === 'refs/heads/.invalid';
  const isOnBranch = (isReftable ? await git.ask(['symbolic-ref', '-q', 'HEAD']) : written) === `refs/heads/${branch}`;
  const tip = looseRef(gitFolder, branch) ?? (await git.tipOf(branch));
  const unfinished = await unfinishedOperation(git, gitFolder, isReftable);
  return { commit: isOnBranch ? tip : await git.resolve('HEAD'), isOnBranch, tip, unfinished };
}

export async function hasConflicts(git: Git): Promise<boolean> {
  return (await git.run(['ls-files', '--unmerged'])) !== '';
}

/** Names the merge, rebase, pick or bare conflict that a worktree is in the middle of. */
export async function findUnfinished(git: Git): Promise<string | null> {
  return (await readHead(git, 'HEAD')).unfinished ?? ((await hasConflicts(git)) ? 'conflict' : null);
}

export function isSettled(head: Head, base: string): boolean {
  return head.isOnBranch && head.tip === base && !head.unfinished;
}

/** Puts HEAD on the branch and the branch on the base, with the tree staged. No file changes. */
export async function settleHead(git: Git, head: Head, branch: string, base: string, tree: string): Promise<void> {
  if (head.unfinished) {
    // Left alive, these would give the next commit their parents or author, or undo it on --abort.
    for (const verb of ['rebase', 'am', 'cherry-pick']) await git.attempt([verb, '--quit']);
  }
  await stageTree(git, tree);
  await git.run(['update-ref', '-m', 'klique: back to the base of the task', `refs/heads/${branch}`, base]);
  await attachHead(git, branch);
  if (head.unfinished) await git.attempt(['merge', '--quit']);
}

/**
 * An agent that leaves the branch for an older commit leaves earlier work behind, and a plain snapshot would undo it.
 * This gives the tree with that work brought back. Where both changed the same lines, the agent's stand.
 */
export async function withWorkLeftBehind(git: Git, head: Head, base: string, whole: string): Promise<string> {
  const left = head.tip && (await git.isAncestor(base, head.tip)) ? head.tip : base;
  // Deleting the branch under HEAD changes no file.
  if (head.isOnBranch && !head.commit) return whole;
  const shared = head.commit && (await git.mergeBase(head.commit, left));
  if (shared === left) return whole;
  // An orphan branch starts from the empty tree.
  const fork = shared ?? (await makeTree(git, []));
  const byAgent = new Map((await changesBetween(git, fork, whole)).map((change) => [change.path, change.after]));
  const edits = [];
  for (const change of await changesBetween(git, fork, left)) {
    const agents = byAgent.get(change.path);
    edits.push({ path: change.path, ...(agents ? await mergeFile(git, change, agents) : change.after) });
  }
  return editTree(git, whole, edits);
}

async function mergeFile(git: Git, { before, after }: Change, agents: Entry): Promise<Entry> {
  const versions = [agents, before, after];
  if (versions.some((entry) => isAbsent(entry) || !entry.mode.startsWith('100'))) return agents;
  const files = await Promise.all(
    versions.map(async ({ object }, index) => {
      const path = join(scratchFolderOf(git.folder), `merge-${index}`);
      await writeFile(path, streamGit(git, ['cat-file', 'blob', object]));
      return path;
    }),
  );
  try {
    // The result takes the place of the first file. git cannot merge binary files.
    if ((await git.attempt(['merge-file', '--ours', ...files])).code !== 0) return agents;
    return { mode: agents.mode, object: await git.run(['hash-object', '-w', '--no-filters', ...files.slice(0, 1)]) };
  } finally {
    await Promise.all(files.map((path) => rm(path, { force: true })));
  }
}

/** A branch's own file, where it has one, is always its value. Reading that spares a process at every step. */
function looseRef(gitFolder: string, branch: string): string | null {
  const common = resolve(gitFolder, readIfPresent(join(gitFolder, 'commondir'))?.trim() ?? '');
  const path = join(common, 'refs', 'heads', branch);
  return (statsOf(path)?.isFile() && /^[0-9a-f]{40,64}(?=\n$)/.exec(readIfPresent(path) ?? '')?.[0]) || null;
}

async function unfinishedOperation(git: Git, gitFolder: string, isReftable: boolean): Promise<string | null> {
  for (const [name, operation] of Object.entries(OPERATIONS)) {
    const isRef = isReftable && IN_REFTABLE.includes(name);
    if (isRef ? await git.resolve(name) : existsSync(join(gitFolder, name))) return operation;
  }
  return null;
}
