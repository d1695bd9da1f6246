import type { Placement } from '../../../src/workflow/events.ts';
import type { Run } from '../../../src/workflow/state.ts';

/** A tree is the list of edits that made it, each as `author/number`. The author is a task, `hook` or `person`. */
export type Tree = readonly string[];

export interface Commit {
  /** It gains a `'` each time that the commit is rewritten. */
  id: string;
  soul: string;
  tree: Tree;
  overrides: string[];
  /** What the overrides have to mention, given how the commit came about. */
  owed: RegExp[];
}

export function idOf(tree: Tree): string {
  return `[${tree.join(' ')}]`;
}

export function originalOf(commit: string): string {
  return commit.replaceAll("'", '');
}

export function authorOf(edit: string): string {
  return edit.split('/')[0];
}

/** A delivery's branch, its worktree, what was saved from it, and what the remote and the forge have of it. */
export class Branch {
  commits: Commit[] = [];
  tree: Tree = [];
  readonly saved = new Set<string>();
  /** While a reviewer runs, no change counts. */
  frozen: { tree: Tree; onChange(): void } | null = null;
  name: string | null = null;
  /** The tasks that the tracker on the branch gives as done. */
  readonly closed = new Set<string>();
  pushed: { tip: string; count: number } | null = null;
  pr: { number: number; state: 'open' | 'closed' | 'merged'; base: string | undefined } | null = null;
  /** How many of its commits the trunk has. */
  mergedCount = 0;

  get isInTrunk(): boolean {
    return this.mergedCount > 0 && this.mergedCount === this.commits.length;
  }

  get tip(): string {
    return this.commits.at(-1)?.id ?? 'base';
  }

  treeAt(commit: string): Tree {
    return this.commits.find(({ id }) => id === commit)?.tree ?? [];
  }

  /** As a rebase does. */
  rewrite(): void {
    for (const commit of this.commits) commit.id += "'";
  }

  /** The tasks whose commit has been rewritten since the run last heard of it. */
  placements(run: Run): Placement[] {
    return this.commits.flatMap(({ id, overrides }) => {
      const task = run.tasks.find(({ commit }) => commit && commit !== id && originalOf(commit) === originalOf(id));
      return task ? [{ key: task.key, commit: id, overrides }] : [];
    });
  }

  /** Folds later commits back into the worktree. */
  settle(base: string): void {
    this.commits = this.commits.slice(0, this.commits.findIndex(({ id }) => id === base) + 1);
  }

  rollBack(tree: Tree): void {
    for (const edit of this.tree) if (!tree.includes(edit)) this.saved.add(edit);
    this.tree = tree;
  }

  thaw(): void {
    if (this.frozen && idOf(this.frozen.tree) !== idOf(this.tree)) {
      this.frozen.onChange();
      this.rollBack(this.frozen.tree);
    }
    this.frozen = null;
  }
}
