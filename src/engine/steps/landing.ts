import * as z from 'zod';
import { readStored, writeAtomic } from '../../system/files.ts';
import { readCommit } from '../../system/git/commits/log.ts';
import { trailerValues } from '../../system/git/commits/trailers.ts';
import { changedPaths, changesBetween } from '../../system/git/diff/diff.ts';
import type { Git } from '../../system/git/git.ts';
import { editTree } from '../../system/git/trees/private-index.ts';
import type { RunFacts } from '../loop/op.ts';

/** The tree that was checked, and the same with the task marked as done in its tracker. */
const landingSchema = z.object({ checked: z.string(), landed: z.string() });

type OfTask = Pick<RunFacts, 'home' | 'key'> & { run: { id: string } };

export function writeLanding(task: OfTask, landing: z.infer<typeof landingSchema>): void {
  writeAtomic(landingPath(task), JSON.stringify(landing));
}

export function readLanding(task: OfTask) {
  return readStored(landingPath(task), landingSchema);
}

/**
 * A commit's work without the marks of progress, which would conflict with its neighbours' and are written again.
 * The tree that its trailer names will not do: after a restack, that lacks all that the base has gained.
 */
export async function checkedTree(task: OfTask, git: Git, commit: string): Promise<string> {
  const [tree, landing] = [await git.treeOf(commit), readLanding(task)];
  if (!landing || landing.checked === landing.landed) return tree;
  const { checked, landed } = landing;
  if (trailerValues((await readCommit(git, commit))?.message ?? '', 'Tree').at(-1) !== checked) return tree;
  // No ref holds those trees, so after weeks git may have pruned them.
  for (const one of [checked, landed]) if (!(await git.resolve(`${one}^{tree}`))) return tree;
  const changedSince = await changedPaths(git, landed, tree);
  const marks = (await changesBetween(git, checked, landed)).filter(({ path }) => !changedSince.has(path));
  const undone = marks.map(({ path, before }) => ({ ...before, path }));
  return editTree(git, tree, undone);
}

function landingPath({ home, run, key }: OfTask): string {
  return home.run(run.id, key, 'landing.json');
}
