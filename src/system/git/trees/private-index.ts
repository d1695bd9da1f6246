import { randomUUID } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { KliqueError } from '../../../errors.ts';
import { type Entry, RAW } from '../diff/diff.ts';
import type { Git } from '../git.ts';
import { linkOf } from '../worktrees/links.ts';
import { writeTree } from './objects.ts';

/** A linked worktree's own git folder. Reading the link spares a process, and can never name an outer repository. */
export function gitFolderOf(worktree: string): string {
  const target = linkOf(worktree);
  if (target) return target;
  throw new KliqueError(
    `${worktree} is no longer a git worktree: its .git file is missing or was replaced.`,
    'Move the folder away. klique then makes a new worktree from the branch.',
    1,
  );
}

/** Gives `use` a git that works on a copy of the worktree's index, so that the real one is neither locked nor changed. */
export async function withPrivateIndex<T>(git: Git, use: (git: Git) => Promise<T>): Promise<T> {
  const gitFolder = gitFolderOf(git.folder);
  const real = join(gitFolder, 'index');
  // By the process id, a later engine knows a copy whose maker was killed.
  const copy = join(scratchFolderOf(git.folder), `${randomUUID()}.${process.pid}.tmp`);
  const stats = statSync(real, { throwIfNoEntry: false });
  if (stats) {
    copyFileSync(real, copy);
    // git re-reads files as new as the index. A fresh mtime would hide a same-size edit made in that second.
    const seconds = Math.floor(stats.mtimeMs / 1000);
    utimesSync(copy, seconds, seconds);
  }
  try {
    return await use(git.with({ GIT_INDEX_FILE: copy }));
  } finally {
    rmSync(copy, { force: true });
  }
}

/** Goes away with the worktree, so a crash leaves nothing in the system's temporary folder. */
export function scratchFolderOf(worktree: string): string {
  const gitFolder = gitFolderOf(worktree);
  // Making it would bring back the folder of a repository that has moved.
  if (!existsSync(gitFolder)) {
    const cause = `git has lost track of ${worktree}: ${gitFolder} is gone. Its files are as they were.`;
    throw new KliqueError(cause, 'Retry, or if the repository was moved, go on in its new place: klique run', 1);
  }
  const folder = join(gitFolder, 'klique');
  mkdirSync(folder, { recursive: true });
  return folder;
}

/** Makes the index hold a tree. Without -i, git refuses when a file marked assume-unchanged has been edited. */
export async function stageTree(git: Git, tree: string): Promise<void> {
  await git.run(['read-tree', '--reset', '-i', tree]);
}

/** The tree with these entries put in. An absent entry removes its path. */
export async function editTree(git: Git, tree: string, edits: readonly (Entry & { path: string })[]): Promise<string> {
  if (edits.length === 0) return tree;
  return withPrivateIndex(git, async (index) => {
    await stageTree(index, tree);
    const input = edits.map(({ mode, object, path }) => `${mode} ${object}\t${path}\0`).join('');
    await index.run(['update-index', '-z', '--index-info'], { input, ...RAW });
    return writeTree(index);
  });
}
