/** A tree is the list of edits that made it, each as `author/number`. The author is a task, `hook` or `person`. */
export type Tree = readonly string[];

export interface Commit {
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

export function authorOf(edit: string): string {
  return edit.split('/')[0];
}

/** A delivery's branch, its worktree and what was saved from it. */
export class Branch {
  commits: Commit[] = [];
  tree: Tree = [];
  readonly saved = new Set<string>();
  /** While a reviewer runs, no change counts. */
  frozen: { tree: Tree; onChange(): void } | null = null;

  get tip(): string {
    return this.commits.at(-1)?.id ?? 'base';
  }

  treeAt(commit: string): Tree {
    return this.commits.find(({ id }) => id === commit)?.tree ?? [];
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
