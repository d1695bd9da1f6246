/** By run: the tasks that have waited at a gate since the person began on them. An approved one keeps its number. */
const orders = new Map<string, string[]>();

/** Where a task stands among those that wait for approval, and which comes after it. Null for a task that is alone. */
export function turnOf(run: string, task: string, atGate: string[]) {
  const before = orders.get(run) ?? [];
  const order = [...new Set([...(before.some((key) => atGate.includes(key)) ? before : []), ...atGate])];
  orders.set(run, order);
  if (order.length < 2 || !atGate.includes(task)) return null;
  const index = order.indexOf(task);
  const next = [...order.slice(index + 1), ...order.slice(0, index)].find((key) => atGate.includes(key)) ?? null;
  return { label: `${index + 1} of ${order.length}`, next };
}
