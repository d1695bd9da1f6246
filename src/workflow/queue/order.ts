import { isBusy } from '../next.ts';
import { awaitsBase, hasFinished, isMaintenanceOnly, isOpen, tasksInScope } from '../queries.ts';
import type { QueueWait, Run } from '../state.ts';

/** The runs that were added to the queue, in that order. One that stands on a run which was added again follows it. */
export function inQueueOrder<T extends { run: Run }>(all: readonly T[]): T[] {
  const runs = all.map(({ run }) => run);
  const ranked = all.flatMap((one) => {
    if (!one.run.queue) return [];
    const below = runsBelow(one.run, runs).filter(({ queue }) => queue?.status === 'waiting');
    const place = Math.max(...[one.run, ...below].map(({ queue }) => queue?.place ?? 0));
    return { one, place, height: below.length };
  });
  return ranked.sort((a, b) => a.place - b.place || a.height - b.height).map(({ one }) => one);
}

/** Those of a checkout's runs that this one is to be stacked on, nearest first. A plan's new run replaces its old. */
export function runsBelow(run: Run, runs: readonly Run[]): Run[] {
  const below: Run[] = [];
  for (let upper = run; upper.queue && upper.queue.status !== 'started'; ) {
    const name = upper.queue.stack_on?.name;
    const next = runs.find((other) => other.name === name);
    if (!next || below.includes(next)) break;
    below.push(next);
    upper = next;
  }
  return below;
}

/** Whether the run, or one below it, has yet to start on top of the plan with this name. */
export function isAbove(run: Run, name: string, runs: readonly Run[]): boolean {
  return [run, ...runsBelow(run, runs)].some((one) => awaitsBase(one) && one.queue?.stack_on?.name === name);
}

/** Whether each finished run that a queued one stands on is built, by its id. */
type Finished = ReadonlyMap<string, boolean>;

/**
 * What each queued run of one checkout waits for, by its id. At most one gets null, which is its turn. `runs` are the
 * checkout's unfinished runs.
 */
export function queueWaits(runs: readonly Run[], finished: Finished): Map<string, QueueWait | null> {
  const queued = inQueueOrder(runs.map((run) => ({ run }))).filter(({ run }) => run.mode === 'queued');
  const waits = new Map<string, QueueWait | null>();
  let ahead = runs.find(holdsTheQueue)?.name;
  let position = 0;
  for (const { run } of queued) {
    const wait = ownWait(run, runs, finished) ?? (ahead === undefined ? null : { why: 'turn' as const, name: ahead });
    waits.set(run.id, wait && { ...wait, position: ++position });
    if (!wait || wait.why === 'turn' || wait.why === 'stack') ahead = run.name;
  }
  return waits;
}

/** It does not start until the person has seen to the plan that it stands on. */
export function isHeld({ mode, queue }: Run): boolean {
  return mode === 'queued' && (queue?.wait?.why === 'held' || queue?.wait?.why === 'gone');
}

/** A run also finishes when it is told to end after a pull request, and that is nothing to stack on yet. */
export function isBuilt(run: Run): boolean {
  return hasFinished(run) && !tasksInScope(run).some(isOpen);
}

/** A run that waits for the person, or only looks after its pull requests, leaves its turn to the next. */
function holdsTheQueue(run: Run): boolean {
  return Boolean(run.queue?.is_interrupted) || (isBusy(run) && !isMaintenanceOnly(run));
}

function ownWait(run: Run, runs: readonly Run[], finished: Finished): Omit<QueueWait, 'position'> | null {
  if (run.question || run.git_changes.length > 0) return { why: 'consent', name: run.name };
  const stackOn = run.queue?.stack_on;
  if (!stackOn) return null;
  const [parent] = runsBelow(run, runs);
  if (!parent && !finished.has(stackOn.id)) return { why: 'gone', name: stackOn.name };
  if (parent ? isBuilt(parent) : finished.get(stackOn.id)) return null;
  const parentsWait = parent?.mode === 'queued' ? ownWait(parent, runs, finished) : null;
  const goesOn =
    parent?.mode === 'queued'
      ? (parentsWait?.why ?? 'stack') === 'stack'
      : parent?.mode === 'running' && holdsTheQueue(parent);
  return { why: goesOn ? 'stack' : 'held', name: stackOn.name };
}
