import type { ActiveTask, Run, Task } from '../../../src/workflow/state.ts';
import { soulOf } from './checkout.ts';
import { isToBuild } from './delivery-ledger.ts';
import type { Order } from './order.ts';
import type { Random } from './random.ts';
import type { World } from './world.ts';

type Shows = 'report' | 'check';

/** What tasks really need of each other, which their text does not say, and what implementers claim to need. */
export class RealNeeds {
  /** By pair of tasks: how it shows when the one lacks the other's work. */
  private readonly pairs = new Map<string, Shows | null>();
  /** By task: the ids that its implementer last made up. */
  private readonly madeUp = new Map<string, string[]>();
  private readonly rate: number;

  constructor(
    private readonly random: Random,
    private readonly world: World,
    private readonly order: Order,
  ) {
    this.rate = random.pick([0, 0.3, 0.6]);
  }

  missing(run: Run, task: ActiveTask, shows: Shows): Task[] {
    if (!task.work.slot) return [];
    const held = this.world.bases.soulsIn(task.work.base as string);
    const onBranch = this.world.branchOf(task.delivery).commits.map(({ soul }) => soul);
    return this.order
      .before(task, run)
      .filter((other) => (isToBuild(other) || onBranch.includes(soulOf(other))) && !held.includes(soulOf(other)))
      .filter((other) => this.between(task, other) === shows);
  }

  /** The ids that an implementer gives with `--needs`. */
  claimed(run: Run, task: ActiveTask): string[] {
    const { random, world } = this;
    const spell = ({ address }: Task) => random.pick(['', '', 'T', 'Task ']) + address;
    const last = this.madeUp.get(soulOf(task));
    this.madeUp.delete(soulOf(task));
    // Having got what it asked for, it often asks again.
    const insists = last && !world.isCalm && random.chance(0.7);
    if (insists || world.strikes('false needs')) {
      const earlier = this.order.openBefore(task, run);
      const pool = earlier.length > 0 && random.chance(0.6) ? earlier : run.tasks;
      const anyId = () => (random.chance(0.1) ? '99' : spell(random.pick(pool)));
      const ids = insists ? last : Array.from({ length: 1 + random.below(2) }, anyId);
      this.madeUp.set(soulOf(task), ids);
      return ids;
    }
    // It may notice them one at a time.
    return this.missing(run, task, 'report').slice(-random.below(2)).map(spell);
  }

  private between(task: Task, other: Task): Shows | null {
    const pair = `${soulOf(task)} ${soulOf(other)}`;
    if (!this.pairs.has(pair))
      this.pairs.set(pair, this.random.chance(this.rate) ? this.random.pick<Shows>(['report', 'check']) : null);
    return this.pairs.get(pair);
  }
}
