import type { OutlineTask } from '../../../src/workflow/events.ts';
import type { Run, Task } from '../../../src/workflow/state.ts';
import { soulOf } from './checkout.ts';
import { isToBuild } from './delivery-ledger.ts';
import type { Ledger } from './ledger.ts';

/** What the plan, as it was last read, says of the order of tasks. */
export class Order {
  constructor(private readonly ledger: Ledger) {}

  /** The earlier tasks of its branch. Those that klique added come after the plan's own. */
  before(task: Task, run: Run): Task[] {
    const { replaying } = run.deliveries.find(({ id }) => id === task.delivery);
    // After a conflict with the base, tasks go back in the order of their commits.
    const order = replaying?.includes(task.key)
      ? replaying.map((key) => soulOf(run.tasks.find((one) => one.key === key)))
      : [...this.ledger.reading.tasks, ...run.tasks.filter(({ extra }) => extra)].map(soulOf);
    const earlier = order.slice(0, Math.max(0, order.indexOf(soulOf(task))));
    return run.tasks.filter((one) => one.delivery === task.delivery && earlier.includes(soulOf(one)));
  }

  openBefore(task: Task, run: Run): Task[] {
    return this.before(task, run).filter(isToBuild);
  }

  needs(task: Task, earlier: Task, run: Run): boolean {
    const { batch = null, depends_on: named = [], needs: inferred } = this.factsOf(task);
    const theirs = this.factsOf(earlier);
    if (task.carried && this.ledger.pace.isFast) return true;
    if (inferred && this.ledger.pace.isFast) return this.leadsTo(inferred, theirs.address, run);
    const isIndependent = batch === '*' || (batch !== null && batch === theirs.batch);
    return !isIndependent || named.includes(theirs.address) || this.sharesFile(task, earlier);
  }

  /** A need of a task that will not be built stands for that task's own needs. */
  private leadsTo(needs: OutlineTask['needs'], wanted: string, run: Run): boolean {
    return (needs ?? []).some(({ address }) => {
      const between = run.tasks.find((task) => !task.stale && this.factsOf(task).address === address);
      const isPassedOver = between && !between.commit && !isToBuild(between);
      return address === wanted || (isPassedOver && this.leadsTo(this.factsOf(between).needs, wanted, run));
    });
  }

  sharesFile(one: Task, other: Task): boolean {
    return (this.factsOf(one).paths ?? []).some((path) => this.factsOf(other).paths?.includes(path));
  }

  factsOf(task: Task): Partial<OutlineTask> {
    return this.ledger.tasks.get(soulOf(task)) ?? {};
  }
}
