import { changesBetween, isAbsent } from '../../system/git/diff/diff.ts';
import type { Git } from '../../system/git/git.ts';
import { hasConflicts } from '../../system/git/head.ts';
import { saveWork } from '../../system/git/saved.ts';
import { withPrivateIndex } from '../../system/git/trees/private-index.ts';
import { withoutSetup } from '../../system/git/trees/setup-trees.ts';
import { takeSnapshot } from '../../system/git/trees/snapshot.ts';
import { readSetup } from '../../worktree/setup/record.ts';

export interface Unsaved {
  head: string | null;
  /** The files, without what set-up made. */
  tree: string;
  /** The index, where it holds a third version. */
  staged: string | null;
}

/** What a worktree holds that no branch or tag does, or null. */
export async function unsavedWork(git: Git): Promise<Unsaved | null> {
  const setup = readSetup(git.folder);
  const head = await git.resolve('HEAD');
  const committed = await git.resolve('HEAD^{tree}');
  const { whole } = await takeSnapshot(git);
  const tree = setup && head ? await withoutSetup(git, whole, head, setup) : whole;
  const staged = await stagedOnly(git, [tree, whole]);
  const isHeld = head && !(await git.run(['rev-list', '-1', head, '--not', '--branches', '--tags', '--remotes']));
  return isHeld && tree === committed && !staged ? null : { head, tree, staged };
}

/** The index, if it has a version of some file that neither HEAD nor one of these trees has. */
export async function stagedOnly(git: Git, trees: readonly string[]): Promise<string | null> {
  // The sides of a conflict are in their own commits.
  if (await hasConflicts(git)) return null;
  const index = await withPrivateIndex(git, (copy) => copy.run(['write-tree']));
  const committed = await git.resolve('HEAD^{tree}');
  const [first = [], ...rest] = await Promise.all(
    [...(committed ? [committed] : []), ...trees].map((tree) => changesBetween(git, tree, index)),
  );
  const others = rest.map((changes) => new Set(changes.map(({ path }) => path)));
  return first.some(({ path, after }) => !isAbsent(after) && others.every((paths) => paths.has(path))) ? index : null;
}

/** Returns the commit that `klique recover` takes. As in a stash, its last parent is what was staged. */
export async function save(
  git: Git,
  { head, tree, staged }: Unsaved,
  name: string,
  reason: string,
  base?: string,
): Promise<string> {
  const parents = [base, head].filter((commit) => typeof commit === 'string');
  if (staged) {
    const args = ['commit-tree', '--no-gpg-sign', ...(head ? ['-p', head] : []), staged];
    parents.push(await git.run(args, { input: 'What was staged' }));
  }
  return saveWork(git, { name, reason, tree, parents });
}
