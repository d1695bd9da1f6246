/** Ids that wait for each other, with the first once more at the end. Null when there are none. */
export function findCycle(waits: ReadonlyMap<string, readonly string[]>): string[] | null {
  const cleared = new Set<string>();
  for (const start of waits.keys()) {
    const trail = [start];
    const onTrail = new Set(trail);
    for (let id = trail.at(-1); id !== undefined; id = trail.at(-1)) {
      const next = waits.get(id)?.find((other) => !cleared.has(other));
      if (next === undefined) {
        cleared.add(id);
        trail.pop();
      } else if (onTrail.has(next)) {
        return [...trail.slice(trail.indexOf(next)), next];
      } else {
        trail.push(next);
        onTrail.add(next);
      }
    }
  }
  return null;
}
