import { oneLine } from '../text/printable.ts';
import type { Git } from './git.ts';

const SAVED = 'refs/klique/saved/';

export interface SavedWork {
  ref: string;
  commit: string;
  /** ISO 8601. */
  at: string;
  reason: string;
}

export interface SaveRequest {
  /** Becomes a part of the ref's name. */
  name: string;
  reason: string;
  tree: string;
  /** The commit that the work builds on comes first. Any others are kept reachable too. */
  parents: readonly string[];
}

/** Keeps a tree as a commit under refs/klique/, and returns that commit. */
export async function saveWork(git: Git, { name, reason, tree, parents }: SaveRequest): Promise<string> {
  const parentFlags = [...new Set(parents)].flatMap((parent) => ['-p', parent]);
  const commit = await git.run(['commit-tree', '--no-gpg-sign', ...parentFlags, tree], { input: oneLine(reason) });
  // The commit is in the name, so that a second save never replaces a first.
  await git.run(['update-ref', `${SAVED}${name}-${commit.slice(0, 7)}`, commit]);
  return commit;
}

/** Newest first. */
export async function listSavedWork(git: Git): Promise<SavedWork[]> {
  const format = '--format=%(refname)%00%(objectname)%00%(committerdate:iso-strict)%00%(subject)';
  const lines = await git.run(['for-each-ref', '--sort=-refname', '--sort=-committerdate', format, SAVED]);
  return lines
    .split('\n')
    .filter(Boolean)
    .map((line) => {
      const [ref = '', commit = '', at = '', reason = ''] = line.split('\0');
      return { ref, commit, at, reason };
    });
}

/** Keeps `git gc` from pruning trees that are in no commit. */
export async function pinTree(git: Git, name: string, tree: string): Promise<void> {
  await git.run(['update-ref', `refs/klique/trees/${name}`, tree]);
}

export function pinnedTree(git: Git, name: string): Promise<string | null> {
  return git.resolve(`refs/klique/trees/${name}`);
}

export async function unpinTree(git: Git, name: string): Promise<void> {
  await git.run(['update-ref', '-d', `refs/klique/trees/${name}`]);
}
