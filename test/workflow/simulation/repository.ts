import type { Placement, Point } from '../../../src/workflow/events.ts';
import type { Override, Run } from '../../../src/workflow/state.ts';

/** A tree is the list of edits that made it, each as `author/number`. The author is a task, `hook`, `person` or `stray`, or for a replay `merge` or `marker`. */
export type Tree = readonly string[];

export interface Commit {
  /** It gains a `'` each time that the commit is rewritten. */
  id: string;
  soul: string;
  ancestors: string[];
  base: Tree;
  tree: Tree;
  overrides: Override[];
  /** What the overrides have to mention, given how the commit came about. */
  owed: RegExp[];
}

export function idOf(tree: Tree): string {
  return `[${tree.join(' ')}]`;
}

export function treeOf(id: string): Tree {
  return id.slice(1, -1).split(' ').filter(Boolean);
}

export function changeIn(tree: Tree, base: Tree): Tree {
  return tree.filter((edit) => !base.includes(edit));
}

export function originalOf(commit: string): string {
  return commit.replaceAll("'", '');
}

export function authorOf(edit: string): string {
  return edit.split('/')[0];
}

export class Worktree {
  tree: Tree = [];
  /** While a reviewer runs, no change counts. */
  frozen: { tree: Tree; onChange(): void } | null = null;

  constructor(private readonly saved: Set<string>) {}

  /** What is neither in the new tree nor in `expected` is saved. */
  place(tree: Tree, expected: Tree): void {
    for (const edit of changeIn(this.tree, [...tree, ...expected])) this.saved.add(edit);
    this.tree = tree;
  }

  rollBack(tree: Tree): void {
    this.place(tree, []);
  }

  thaw(): void {
    if (this.frozen && idOf(this.frozen.tree) !== idOf(this.tree)) {
      this.frozen.onChange();
      this.rollBack(this.frozen.tree);
    }
    this.frozen = null;
  }
}

/** A delivery's branch, its worktree, and what the remote and the forge have of it. */
export class Branch extends Worktree {
  commits: Commit[] = [];
  private readonly takenOff = new Set<string>();
  name: string | null = null;
  /** Its checks pass only beside a file that no commit holds. */
  needsLeftover = false;
  /** Each command that has run on a tip in a fresh worktree, as `tip command passed`. */
  readonly checkedFresh = new Set<string>();
  /** The same for the delivery's own worktree. */
  readonly checkedInPlace = new Set<string>();
  /** The tasks that the tracker on the branch gives as done. */
  readonly closed = new Set<string>();
  pushed: { tip: string; count: number } | null = null;
  pr: { number: number; state: 'open' | 'closed' | 'merged'; base: string | undefined } | null = null;
  /** The conversations that are open on its pull request. */
  readonly comments: Point[] = [];
  /** The tips on which CI fails, with whether it does on the base too. */
  readonly red = new Map<string, boolean>();
  hasConflict = false;
  /** How many of its commits the trunk has. */
  mergedCount = 0;

  get isInTrunk(): boolean {
    return this.mergedCount > 0 && this.mergedCount === this.commits.length;
  }

  get tip(): string {
    return this.commits.at(-1)?.id ?? 'base';
  }

  /** As a rebase does. */
  rewrite(): void {
    for (const commit of this.commits) commit.id += "'";
  }

  /** The delivery's tasks whose commit has been rewritten or taken off since the run last heard of it. */
  placements(run: Run, delivery: string): Placement[] {
    return run.tasks.flatMap((task) => {
      if (task.delivery !== delivery || !task.commit) return [];
      const now = this.commits.find(({ id }) => originalOf(id) === originalOf(task.commit));
      const isChanged = now ? now.id !== task.commit : this.takenOff.has(originalOf(task.commit));
      return isChanged ? [{ key: task.key, commit: now?.id ?? null, overrides: now?.overrides ?? [] }] : [];
    });
  }

  /** Folds later commits back into the worktree. */
  settle(base: string): void {
    this.commits = this.commits.slice(0, this.commits.findIndex(({ id }) => id === base) + 1);
  }

  /** Keeps so many commits, and moves the worktree with the branch. */
  cutTo(count: number): void {
    for (const { id } of this.commits.splice(count)) this.takenOff.add(originalOf(id));
    this.thaw();
    this.rollBack(this.commits.at(-1)?.tree ?? []);
  }
}
