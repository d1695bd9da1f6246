import type { ResultOf } from '../../../src/workflow/events.ts';
import type { ParentWork, Run } from '../../../src/workflow/state.ts';
import { soulOf } from './checkout.ts';
import { changeIn, idOf, type Tree, treeOf } from './repository.ts';
import type { World } from './world.ts';

/** The commits that are on no branch, and hold the work of tasks that are not committed yet. */
export class Bases {
  private readonly made = new Map<string, { tree: Tree; below: string; souls: string[] }>();

  constructor(private readonly world: World) {}

  /** As the engine's `makeBase` does. */
  make(run: Run, tip: string, on: readonly ParentWork[]): string | ResultOf<'clashed'> {
    const { world } = this;
    const taskOf = (work: ParentWork) => run.tasks.find(({ key }) => key === work.key);
    const parents = on.filter((work) => taskOf(work) && !taskOf(work).commit);
    if (parents.length === 0) return tip;
    const below = parents[0].joins_tip ? tip : parents[0].base;
    let tree = world.treeAt(below);
    for (const work of parents) {
      const from = world.treeAt(work.base);
      const change = changeIn(treeOf(work.tree), from);
      if (idOf(from) !== idOf(tree) && change.length > 0 && world.strikes('clash')) return { kind: 'clashed', work };
      tree = idOf(from) === idOf(tree) ? treeOf(work.tree) : [...tree, ...changeIn(change, tree)];
    }
    const id = `base-${this.made.size}`;
    this.made.set(id, { tree, below, souls: parents.map((work) => soulOf(taskOf(work))) });
    return id;
  }

  treeAt(id: string): Tree | undefined {
    return this.made.get(id)?.tree;
  }

  /** The tasks whose work a base has, even one whose change is empty. */
  soulsIn(id: string): string[] {
    const made = this.made.get(id);
    return made ? [...this.soulsIn(made.below), ...made.souls] : this.committedIn(id);
  }

  /** Those of them that it has as their commits. */
  committedIn(id: string): string[] {
    const { world } = this;
    const made = this.made.get(id);
    return made ? this.committedIn(made.below) : world.historyOf(id).map((commit) => world.commitWithId(commit).soul);
  }
}
