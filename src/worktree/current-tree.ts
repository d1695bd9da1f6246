import { existsSync } from 'node:fs';
import { diffArguments } from '../system/git/diff/diff.ts';
import type { Git } from '../system/git/git.ts';
import { withoutSetup } from '../system/git/trees/setup-trees.ts';
import { takeSnapshot } from '../system/git/trees/snapshot.ts';
import { readSetup } from './setup/record.ts';

/** The tree of the work in a worktree, without set-up's files. Null unless it is there and set up. It takes no lock. */
export async function currentTree(git: Git, base: string): Promise<string | null> {
  const setup = existsSync(git.folder) && readSetup(git.folder);
  return setup ? withoutSetup(git, (await takeSnapshot(git)).whole, base, setup) : null;
}

export async function countLines(git: Git, from: string, to: string): Promise<{ added: number; removed: number }> {
  const summary = await git.run(diffArguments(from, to, '--shortstat'));
  const number = (word: string) => Number(new RegExp(`(\\d+) ${word}`).exec(summary)?.[1] ?? 0);
  return { added: number('insertion'), removed: number('deletion') };
}
