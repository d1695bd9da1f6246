import { type Change, GITLINK_MODE, readablePath } from '../system/git/diff/diff.ts';
import { findExposed } from '../system/git/filters/plain-text-secrets.ts';
import type { Git } from '../system/git/git.ts';
import { hasConflicts } from '../system/git/refs/head.ts';
import { pinnedTree } from '../system/git/refs/saved.ts';
import { droppedEdits, type Replayed } from '../system/git/trees/dropped-edits.ts';
import { withConflictMarkers } from '../system/git/trees/objects.ts';
import { dirtySubmodules, isOnlyHere, listSubmodules } from '../system/git/worktrees/submodules.ts';
import { shellQuote } from '../text/shell-quote.ts';

interface Findings {
  changes: readonly Change[];
  nested: readonly string[];
  unfinished: string | null;
  /** Submodules that set-up already left dirty. */
  dirtyBefore: readonly string[];
  /** The snapshot, and the commit that it builds on. */
  tree: string;
  base: string;
  /** The task's last replay, and the pin of its files from before that. */
  replayed: Replayed | null;
  replayPin: string;
}

/** What makes a snapshot differ from the files that checks would see, each worded for the implementer. */
export async function findObstacles(git: Git, findings: Findings): Promise<string[]> {
  const { changes, nested, unfinished, dirtyBefore, base, tree, replayed } = findings;
  const declared = (await listSubmodules(git)).map(({ path }) => path);
  const staged = changes
    .filter(({ before, after }) => after.mode === GITLINK_MODE && before.mode !== GITLINK_MODE)
    .map(({ path }) => readablePath(path))
    .filter((path) => !declared.includes(path));
  const dirty = (await dirtySubmodules(git)).filter((path) => !dirtyBefore.includes(path));
  const unpublished: string[] = [];
  for (const { path, after } of changes.filter((change) => change.after.mode === GITLINK_MODE)) {
    const name = readablePath(path);
    if (declared.includes(name) && (await isOnlyHere(git, name, after.object))) unpublished.push(name);
  }
  const isConflicted = unfinished === null && (await hasConflicts(git));
  const marked = await withConflictMarkers(git, tree, replayed?.conflicts ?? []);
  const dropped = await droppedEdits(git, base, replayed, tree);
  const earlier = dropped.length > 0 && ((await pinnedTree(git, findings.replayPin)) ?? replayed?.from);
  return [
    ...(await findExposed(git, base, tree, changes)),
    ...dropped.map(
      (path) =>
        `${path} lacks this task's edit: git could not merge it, and kept the version of the earlier tasks. Make the edit again on that version, or report blocked if none is needed now. To see the task's own version: git cat-file --filters ${shellQuote(`${earlier}:${path}`)}`,
    ),
    ...marked.map((path) => `${path} still has conflict markers. Edit it so that both changes hold.`),
    ...(unfinished ? [`A git ${unfinished} is unfinished. Resolve and finish it, or abort it.`] : []),
    ...(isConflicted
      ? ['Some files have unresolved conflicts (see git status). Resolve them, then git add them.']
      : []),
    ...nested.map(
      (path) => `${path} is a git repository of its own, so its files cannot be committed. Remove ${path}/.git.`,
    ),
    ...staged.map(
      (path) =>
        `${path} is staged as a nested git repository, so its files cannot be committed. Remove ${path}/.git, and unstage it with: git rm -f --cached ${shellQuote(path)}`,
    ),
    ...unpublished.map(
      (path) =>
        `The submodule ${path} is on a commit that exists only in this worktree, so nobody else could check the task out. Put it back on a published commit, or report blocked.`,
    ),
    ...dirty.map(
      (path) =>
        `The submodule ${path} has uncommitted changes, which no commit here can hold. Undo them, or report blocked.`,
    ),
  ];
}
