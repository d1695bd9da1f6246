import { existsSync } from 'node:fs';
import type { Git } from '../system/git/git.ts';
import { takeSnapshot } from '../system/git/trees/snapshot.ts';
import { readFrozen } from './frozen.ts';
import { readSetup } from './setup/record.ts';
import { withoutSetup } from './setup/trees.ts';

/** The tree of the work in a worktree, without set-up's files. Null unless it is there and set up. It takes no lock. */
export async function currentTree(git: Git, base: string): Promise<string | null> {
  const setup = existsSync(git.folder) && readSetup(git.folder);
  if (!setup) return null;
  const earlier = readFrozen(git.folder);
  const { whole } = await takeSnapshot(git);
  // While tests run on a mixed tree, the files are not the work.
  const mixed = [readFrozen(git.folder), earlier].find((frozen) => frozen?.standIn);
  return mixed ? mixed.tree : withoutSetup(git, whole, base, setup);
}
