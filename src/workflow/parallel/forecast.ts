import type { Overview, Run, Task } from '../state.ts';
import { reviewersOf } from '../task/roles.ts';

/** An implementer is taken to need this many times as long as a reviewer. */
const IMPLEMENTING = 4;
const MAX_CHAIN_SHOWN = 12;

type Forecast = NonNullable<Overview['forecast']>;

/** A task as the forecast has placed it. */
interface Placed {
  address: string;
  /** The length of the longest chain that ends with it, and the task before it there. */
  length: number;
  previous: Placed | null;
}

/** What a task waits for: the time at which all of that is there, and the last task of its longest chain. */
interface Wait {
  until: number;
  longest: Placed | null;
}

/**
 * How `--fast` would do on these open tasks, if every need were right and no task were sent back. It places each task
 * once, in the plan's order, since it is worked out again at every event until the start question is answered.
 */
export function forecastOf(run: Run, tasks: readonly Task[], implementers: number): Forecast {
  const ofDelivery = new Map<string, Task[]>();
  for (const task of tasks) if (!ofDelivery.get(task.delivery)?.push(task)) ofDelivery.set(task.delivery, [task]);
  const freeAt: number[] = Array.from({ length: Math.min(implementers, tasks.length) }, () => 0);
  const finished = new Map<string, Wait>();
  for (const { id, blocked_by: blockers } of run.deliveries) {
    const start = allOf(blockers.map((blocker) => finished.get(blocker)));
    finished.set(id, placeAll(run, ofDelivery.get(id) ?? [], start, freeAt));
  }
  const { until, longest } = allOf([...finished.values()]);
  const inOrder = tasks.reduce((sum, task) => sum + IMPLEMENTING + reviewersOf(run, task).length, 0);
  const chain: string[] = [];
  for (let link = longest; link; link = link.previous) chain.push(link.address);
  return {
    gain: until > 0 ? Math.round((10 * inOrder) / until) / 10 : 1,
    chain_length: chain.length,
    chain: chain.reverse().slice(0, MAX_CHAIN_SHOWN),
  };
}

/** Places the tasks of one delivery, and returns what those that it blocks wait for. */
function placeAll(run: Run, tasks: readonly Task[], start: Wait, freeAt: number[]): Wait {
  const [byAddress, byPath] = [new Map<string, Wait>(), new Map<string, Wait>()];
  let [soFar, beforeBatch, reviewed] = [start, start, start.until];
  for (const [index, task] of tasks.entries()) {
    const { address, needs, batch, paths } = task;
    if (batch === null || batch !== tasks[index - 1]?.batch) beforeBatch = soFar;
    const wait = allOf([
      needs || batch === '*' ? start : beforeBatch,
      ...(needs?.map((need) => need.address) ?? task.depends_on).map((other) => byAddress.get(other)),
      ...(needs ? [] : paths.map((path) => byPath.get(path))),
    ]);
    const end = occupy(freeAt, wait.until);
    const placed = { address, length: (wait.longest?.length ?? 0) + 1, previous: wait.longest };
    const own = { until: end, longest: placed };
    byAddress.set(address, own);
    for (const path of paths) byPath.set(path, own);
    soFar = allOf([soFar, own]);
    reviewed = Math.max(reviewed, end + Math.min(1, reviewersOf(run, task).length));
  }
  return { until: reviewed, longest: soFar.longest };
}

/** Takes the implementer that can start soonest, and of those the one that was idle least. Returns when it is done. */
function occupy(freeAt: number[], ready: number): number {
  const begin = Math.max(ready, Math.min(...freeAt));
  freeAt[freeAt.indexOf(Math.max(...freeAt.filter((time) => time <= begin)))] = begin + IMPLEMENTING;
  return begin + IMPLEMENTING;
}

function allOf(waits: readonly (Wait | undefined)[]): Wait {
  let until = 0;
  let longest: Placed | null = null;
  for (const wait of waits) {
    until = Math.max(until, wait?.until ?? 0);
    if (wait?.longest && wait.longest.length > (longest?.length ?? 0)) longest = wait.longest;
  }
  return { until, longest };
}
