import { mkdirSync, readdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { changedPaths, RAW, readablePath } from '../diff/diff.ts';
import { listFiles } from '../files.ts';
import type { Git } from '../git.ts';
import { stageTree, withPrivateIndex } from './private-index.ts';
import { revealHiddenEdits } from './snapshot.ts';

interface Restoration {
  /** The tree that the worktree is to hold. */
  target: string;
  /** The snapshot that was saved just before. Only what it holds may be deleted. */
  saved: string;
  /** Nested repositories that stay where they are. */
  keep: readonly string[];
  /** Gets what has to go and is in no snapshot: nested repositories, and files that only the undone rules ignored. */
  aside: string;
}

/**
 * Makes the worktree's files those of a tree, and says whether anything was moved aside.
 * The ignore rules come back before anything is cleaned, so an emptied .gitignore costs no ignored file.
 */
export function restoreFiles(git: Git, { target, saved, keep, aside }: Restoration): Promise<boolean> {
  return withPrivateIndex(git, async (index) => {
    await revealHiddenEdits(index);
    await stageTree(index, target);
    await index.attempt(['update-index', '-q', '--refresh']);
    const input = await index.run(['diff-files', '--name-only', '--ignore-submodules', '-z'], RAW);
    await index.run(['checkout-index', '--force', '-z', '--stdin'], { input, ...RAW });

    const deletable = await changedPaths(git, target, saved);
    const unsaved = (await listFiles(index, 'new', [], RAW))
      .filter((path) => !deletable.has(path))
      .map((path) => readablePath(path).replace(/\/$/, ''))
      .filter((path) => !keep.includes(path));
    for (const path of unsaved) {
      mkdirSync(dirname(join(aside, path)), { recursive: true });
      renameSync(join(git.folder, path), join(aside, path));
    }
    await index.run(['clean', '-fdq']);
    return unsaved.length > 0;
  });
}

/** The untracked folders that hold no file. `restoreFiles` removes them. */
export async function emptyFolders(git: Git): Promise<string[]> {
  const within = (folder: string): string[] => {
    const entries = readdirSync(join(git.folder, folder), { withFileTypes: true });
    if (entries.length === 0) return [folder];
    return entries.every((entry) => entry.isDirectory())
      ? entries.flatMap(({ name }) => within(join(folder, name)))
      : [];
  };
  const untracked = await git.list(['ls-files', '--others', '--exclude-standard', '--directory', '-z']);
  return untracked.filter((path) => path.endsWith('/')).flatMap(within);
}
