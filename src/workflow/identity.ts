import type { TaskFacts } from './state.ts';

/**
 * Pairs the tasks of a plan that was read again with those known before, so that progress follows a task when it is
 * renumbered or retitled and never passes to another. Returns the known task for each new one, by index.
 */
export function matchTasks<T extends TaskFacts & { stale: boolean }>(
  known: readonly T[],
  fresh: readonly TaskFacts[],
): (T | undefined)[] {
  const matches: (T | undefined)[] = fresh.map(() => undefined);
  const taken = new Set<T>();
  const pair = (index: number, task: T | undefined) => {
    if (!task) return;
    matches[index] = task;
    taken.add(task);
  };

  // Among tasks of one title, those with the same text pair first; the rest pair in order.
  for (const keyOf of [(task: TaskFacts) => `${task.fingerprint} ${task.title}`, (task: TaskFacts) => task.title]) {
    const queues = new Map<string, T[]>();
    for (const task of known.filter((candidate) => !taken.has(candidate))) {
      const queue = queues.get(keyOf(task)) ?? [];
      queues.set(keyOf(task), queue);
      queue.push(task);
    }
    fresh.forEach((task, index) => {
      if (!matches[index]) pair(index, queues.get(keyOf(task))?.shift());
    });
  }

  fresh.forEach((task, index) => {
    const before = known[index];
    if (matches[index] || !before || before.stale || taken.has(before)) return;
    if (before.id === task.id && isRetitled(before, task)) pair(index, before);
  });
  return matches;
}

/** The same id in the same place may also be a task that replaced the old one, so something else has to agree. */
function isRetitled(before: TaskFacts, after: TaskFacts): boolean {
  if (before.fingerprint && before.fingerprint === after.fingerprint) return true;
  const [oldWords, newWords] = [wordsOf(before.title), wordsOf(after.title)];
  const shared = [...oldWords].filter((word) => newWords.has(word)).length;
  const hasSameFiles = before.paths.length > 0 && before.paths.join('\n') === after.paths.join('\n');
  return shared > 0 && (hasSameFiles || (shared === oldWords.size && before.paths.length + after.paths.length === 0));
}

function wordsOf(title: string): Set<string> {
  return new Set(title.toLowerCase().match(/[\p{L}\p{N}]+/gu));
}
