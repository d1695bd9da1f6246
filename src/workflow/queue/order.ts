import { isBusy } from '../next.ts';
import { hasFinished, isOpen, tasksInScope } from '../queries.ts';
import type { QueueWait, Run } from '../state.ts';

/** The runs that were added to the queue, in that order. */
export function inQueueOrder<T extends { run: Run }>(all: readonly T[]): T[] {
  const placeOf = ({ run }: T) => run.queue?.place ?? 0;
  return all.filter(({ run }) => run.queue).sort((a, b) => placeOf(a) - placeOf(b));
}

/**
 * What each queued run of one checkout waits for, by its id. At most one gets null, which is its turn. `runs` are the
 * checkout's unfinished runs, and `finished` has the ids of those others that are built.
 */
export function queueWaits(runs: readonly Run[], finished: ReadonlySet<string>): Map<string, QueueWait | null> {
  const queued = inQueueOrder(runs.map((run) => ({ run }))).filter(({ run }) => run.mode === 'queued');
  const waits = new Map<string, QueueWait | null>();
  let ahead = runs.find(holdsTheQueue)?.name;
  let position = 0;
  for (const { run } of queued) {
    const wait = ownWait(run, runs, finished) ?? (ahead === undefined ? null : { why: 'turn' as const, name: ahead });
    waits.set(run.id, wait && { ...wait, position: ++position });
    if (wait?.why !== 'held' && wait?.why !== 'consent') ahead = run.name;
  }
  return waits;
}

/** A run also finishes when it is told to end after a pull request, and that is nothing to stack on yet. */
export function isBuilt(run: Run): boolean {
  return hasFinished(run) && !tasksInScope(run).some(isOpen);
}

/** A run that waits for the person, or only looks after its pull requests, leaves its turn to the next. */
function holdsTheQueue(run: Run): boolean {
  return Boolean(run.queue?.is_interrupted) || (isBusy(run) && !run.errand?.back_to);
}

function ownWait(run: Run, runs: readonly Run[], finished: ReadonlySet<string>): Omit<QueueWait, 'position'> | null {
  if (run.question || run.git_changes.length > 0) return { why: 'consent', name: run.name };
  const stackOn = run.queue?.stack_on;
  if (!stackOn || finished.has(stackOn.id)) return null;
  const parent = runs.find(({ id }) => id === stackOn.id);
  if (parent && isBuilt(parent)) return null;
  const parentsWait = parent?.mode === 'queued' ? ownWait(parent, runs, finished) : null;
  const goesOn =
    parent?.mode === 'queued'
      ? (parentsWait?.why ?? 'stack') === 'stack'
      : parent?.mode === 'running' && holdsTheQueue(parent);
  return { why: goesOn ? 'stack' : 'held', name: stackOn.name };
}
