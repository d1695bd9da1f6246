import { deliveryOf } from '../../../src/workflow/delivery/deliveries.ts';
import type { Result } from '../../../src/workflow/events.ts';
import type { ActiveTask, Review, Run } from '../../../src/workflow/state.ts';
import { soulOf } from './checkout.ts';
import { authorOf, type Branch, changeIn, idOf, type Tree, treeOf, Worktree } from './repository.ts';
import type { World } from './world.ts';

/** The worktrees of tasks that run beside others, and the replay that moves a task's change to another base. */
export class Slots {
  /** By task: the reviews that its last commit had. */
  readonly evidence = new Map<string, Review[]>();
  private readonly worktrees = new Map<number, Worktree>();
  private readonly placed = new Map<Worktree, string>();

  constructor(private readonly world: World) {}

  get all(): Worktree[] {
    return [...this.worktrees.values()];
  }

  /** Any op first finishes what a reviewer or a replay left to do. */
  open({ key, delivery, work }: ActiveTask): Worktree {
    const number = work.slot?.number;
    if (number && !this.worktrees.has(number)) this.worktrees.set(number, new Worktree(this.world.saved));
    const worktree = this.worktrees.get(number) ?? this.world.branchOf(delivery);
    worktree.thaw();
    const mark = `${key} ${work.replayed?.op}`;
    if (work.replayed && this.placed.get(worktree) !== mark) {
      worktree.place(treeOf(work.replayed.tree), treeOf(work.replayed.from));
      this.placed.set(worktree, mark);
    }
    return worktree;
  }

  forgetRun(): void {
    this.placed.clear();
  }

  /** Returns the base, if it can be made. */
  begin(run: Run, task: ActiveTask, branch: Branch): string | Result {
    const base = this.world.bases.make(run, deliveryOf(run, task).tip ?? branch.tip, task.work.on);
    if (typeof base === 'string') this.open(task).rollBack(this.world.treeAt(base));
    return base;
  }

  /** The task's commit, if it has landed and the workflow has not heard of it. */
  landed(task: ActiveTask, branch: Branch) {
    const last = branch.commits.at(-1);
    const parent = branch.commits.at(-2)?.id ?? 'base';
    return last?.soul === soulOf(task) && parent === task.work.base ? last : null;
  }

  /** Leaves no commit of the task on the delivery's branch. */
  takeOff(task: ActiveTask, branch: Branch): void {
    if (!task.work.slot) branch.settle(task.work.base as string);
    else if (this.landed(task, branch)) branch.cutTo(branch.commits.length - 1);
  }

  /** It changes no worktree: the next op does. */
  replay(run: Run, task: ActiveTask, branch: Branch): Result {
    const { world } = this;
    const { carried, work } = task;
    const from = this.open(task).tree;
    this.takeOff(task, branch);
    const on = work.step.kind === 'replay' ? work.step.on : [];
    const base = world.bases.make(run, (!carried && deliveryOf(run, task).tip) || (work.base as string), on);
    if (typeof base !== 'string') return base;
    const old = carried ? world.commitWithId(carried.commit) : { base: world.treeAt(work.base as string), tree: from };
    const files = world.treeAt(base);
    const reviews = carried && (this.evidence.get(soulOf(task)) ?? []);
    const isMarked = work.standing === 'open' && changeIn(from, old.base).some((edit) => authorOf(edit) === 'marker');
    const owed = isMarked ? (work.replayed?.conflicts ?? []) : [];
    const result = (outcome: 'same' | 'clean' | 'changed', tree: Tree, conflicts = owed): Result => ({
      kind: 'replayed',
      base,
      from: idOf(from),
      tree: idOf(tree),
      outcome,
      conflicts,
      reviews,
    });
    if (idOf(files) === idOf(old.base)) return result('same', old.tree);
    const change = changeIn(old.tree, old.base);
    const tree = [...files, ...changeIn(change, files)];
    if (change.length === 0) return result('clean', tree);
    if (world.strikes('conflict')) return result('changed', [...tree, world.newEdit('marker')], ['shared.ts']);
    return world.strikes('other lines') ? result('changed', [...tree, world.newEdit('merge')]) : result('clean', tree);
  }
}
