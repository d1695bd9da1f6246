import type { TaskFacts } from '../state.ts';

const MARKS = /[\p{Extended_Pictographic}✓]\uFE0F?/gu;

/** What makes two tasks the same, the surest first. */
const IDENTITY_KEYS: ((task: TaskFacts) => unknown)[] = [
  (task) => [task.title, task.fingerprint, task.group],
  (task) => [task.title, task.fingerprint],
  (task) => [task.title, task.paths.length > 0 ? task.paths : task.occurrence],
  (task) => [task.title, task.occurrence],
  // A mark such as ✅ was added or taken away.
  (task) => [task.fingerprint ? [...wordsOf(task.title)] : task.title, task.fingerprint],
  (task) =>
    task.paths.length > 0 ? [task.title.replace(MARKS, '').trim(), task.paths] : [task.title, task.occurrence],
];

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

  for (const identityKey of IDENTITY_KEYS) {
    const keyOf = (task: TaskFacts) => JSON.stringify(identityKey(task));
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
  // Words may be added or dropped. A swapped one, as in "Add the lexer" and "Add the parser", names other work.
  if (hasSameFiles) return shared > 0 && shared === Math.min(oldWords.size, newWords.size);
  return shared > 0 && shared === oldWords.size && before.paths.length + after.paths.length === 0;
}

function wordsOf(title: string): Set<string> {
  return new Set(title.toLowerCase().match(/[\p{L}\p{N}]+/gu));
}

/** The plan's tasks are numbered as they are first seen. */
export function keyOfTask(number: number): string {
  return `t${number}`;
}
