import { messageOf } from '../../../errors.ts';
import { oneLine } from '../../../text/printable.ts';
import { shortId } from '../../../text/words.ts';
import { commitTree } from '../commits/create.ts';
import type { Git } from '../git.ts';
import { removeDamagedRef, repairKliqueRefs } from '../worktrees/damage.ts';

export const SAVED = 'refs/klique/saved/';
export const PINS = 'refs/klique/trees/';
/** Follows a pin's name in the refs of the objects that are held with it. */
export const HELD = '.held/';

export interface SavedWork {
  ref: string;
  commit: string;
  /** ISO 8601. */
  at: string;
  reason: string;
}

interface SaveRequest {
  /** Becomes a part of the ref's name. */
  name: string;
  reason: string;
  tree: string;
  /** The commit that the work builds on comes first. Any others are kept reachable too. */
  parents: readonly string[];
}

/** Keeps a tree as a commit under refs/klique/, and returns the id that `klique recover` takes. */
export async function saveWork(git: Git, { name, reason, tree, parents }: SaveRequest): Promise<string> {
  const commit = await commitTree(git, tree, parents, oneLine(reason));
  // The commit is in the name, so that a second save never replaces a first.
  await git.run(['update-ref', `${SAVED}${name}-${commit.slice(0, 7)}`, commit]);
  return shortId(commit);
}

/** The same for a commit that is about to leave its branch. */
export function saveCommit(git: Git, name: string, reason: string, commit: string): Promise<string> {
  return saveWork(git, { name, reason, tree: `${commit}^{tree}`, parents: [commit] });
}

/** Newest first. */
export async function listSavedWork(git: Git): Promise<SavedWork[]> {
  await repairKliqueRefs(git);
  const format = '--format=%(refname)%00%(objectname)%00%(committerdate:iso-strict)%00%(subject)';
  const lines = await git.lines(['for-each-ref', '--sort=-refname', '--sort=-committerdate', format, SAVED]);
  return lines.map((line) => {
    const [ref = '', commit = '', at = '', reason = ''] = line.split('\0');
    return { ref, commit, at, reason };
  });
}

/** Keeps `git gc` from pruning a tree that is in no commit. It takes the place of the last under this name. */
export async function pinTree(git: Git, name: string, tree: string): Promise<void> {
  removeDamagedRef(git, PINS + name);
  await git.run(['update-ref', PINS + name, tree]);
}

/** Keeps more objects under a pin's name, until that is unpinned. */
export async function pinObjects(git: Git, name: string, objects: readonly (string | undefined)[]): Promise<void> {
  for (const object of new Set(objects)) {
    // One that git has pruned already is past holding.
    if (object) await pinTree(git, name + HELD + object, object).catch(unlessMissing);
  }
}

export function pinnedTree(git: Git, name: string): Promise<string | null> {
  return git.resolve(PINS + name);
}

export async function unpinTree(git: Git, name: string): Promise<void> {
  removeDamagedRef(git, PINS + name);
  const input = await git.run(['for-each-ref', '--format=delete %(refname)', PINS + name, PINS + name + HELD]);
  if (input) await git.run(['update-ref', '--stdin'], { input: `${input}\n` });
}

function unlessMissing(error: unknown): void {
  if (!messageOf(error).includes('nonexistent object')) throw error;
}
