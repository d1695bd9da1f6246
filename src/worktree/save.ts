import { commitTree } from '../system/git/commits/create.ts';
import { changesBetween, isAbsent } from '../system/git/diff/diff.ts';
import type { Git } from '../system/git/git.ts';
import { hasConflicts } from '../system/git/refs/head.ts';
import { saveWork } from '../system/git/refs/saved.ts';
import { isUnreachable } from '../system/git/refs/shared-refs.ts';
import { writeTree } from '../system/git/trees/objects.ts';
import { withPrivateIndex } from '../system/git/trees/private-index.ts';
import { takeSnapshot } from '../system/git/trees/snapshot.ts';
import { readSetup } from './setup/record.ts';
import { withoutSetup } from './setup/trees.ts';

interface Unsaved {
  head: string | null;
  /** The files, without what set-up made. */
  tree: string;
  /** The index, where it holds a third version. */
  staged: string | null;
}

/** What a worktree holds, before it is removed. `nested` are the inner repositories that set-up did not make. */
export async function readWork(git: Git): Promise<Unsaved & { nested: string[] }> {
  const setup = readSetup(git.folder);
  const head = await git.resolve('HEAD');
  const { whole, nested } = await takeSnapshot(git);
  const tree = setup ? await withoutSetup(git, whole, head ?? setup.before, setup) : whole;
  const staged = await stagedOnly(git, [tree, whole]);
  return { head, tree, staged, nested: nested.filter((path) => !setup?.nested.includes(path)) };
}

/** Whether a branch or a tag has all of it. */
export async function isOnBranch(git: Git, { head, tree, staged }: Unsaved): Promise<boolean> {
  return head !== null && !staged && tree === (await git.treeOf(head)) && !(await isUnreachable(git, head));
}

/** Returns the id that `klique recover` takes. As in a stash, the commit's last parent is what was staged. */
export async function saveUnsaved(git: Git, work: Unsaved, name: string, reason: string, base?: string) {
  const { head, tree, staged } = work;
  const parents = [base, head].filter((commit) => typeof commit === 'string');
  if (staged) parents.push(await commitTree(git, staged, head ? [head] : [], 'What was staged'));
  return saveWork(git, { name, reason, tree, parents });
}

/** The index, if it has a version of some file that neither HEAD nor one of these trees has. */
export async function stagedOnly(git: Git, trees: readonly string[]): Promise<string | null> {
  // The sides of a conflict are in their own commits.
  if (await hasConflicts(git)) return null;
  const index = await withPrivateIndex(git, writeTree);
  const committed = await git.resolve('HEAD^{tree}');
  const [first = [], ...rest] = await Promise.all(
    [...(committed ? [committed] : []), ...trees].map((tree) => changesBetween(git, tree, index)),
  );
  const others = rest.map((changes) => new Set(changes.map(({ path }) => path)));
  return first.some(({ path, after }) => !isAbsent(after) && others.every((paths) => paths.has(path))) ? index : null;
}
