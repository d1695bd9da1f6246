/** By run: the tasks that have waited at a gate since the person began on them. An approved one keeps its number. */
const queues = new Map<string, string[]>();

/** Where a task stands among those that wait for approval, and which comes after it. Null for a task that is alone. */
export function placeInQueue(run: string, task: string, atGate: string[]) {
  const before = queues.get(run) ?? [];
  const queue = [...new Set([...(before.some((key) => atGate.includes(key)) ? before : []), ...atGate])];
  queues.set(run, queue);
  if (queue.length < 2 || !atGate.includes(task)) return null;
  const index = queue.indexOf(task);
  const next = [...queue.slice(index + 1), ...queue.slice(0, index)].find((key) => atGate.includes(key)) ?? null;
  return { label: `${index + 1} of ${queue.length}`, next };
}
