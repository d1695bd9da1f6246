import { existsSync } from 'node:fs';
import type { Git } from '../system/git/git.ts';
import { takeSnapshot } from '../system/git/trees/snapshot.ts';
import { readSetup } from './setup/record.ts';
import { withoutSetup } from './setup/trees.ts';

/** The tree of the work in a worktree, without set-up's files. Null unless it is there and set up. It takes no lock. */
export async function currentTree(git: Git, base: string): Promise<string | null> {
  const setup = existsSync(git.folder) && readSetup(git.folder);
  return setup ? withoutSetup(git, (await takeSnapshot(git)).whole, base, setup) : null;
}
