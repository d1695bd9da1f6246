/** Finds cycles that share no node. It does not recurse, since a chain may be thousands long. */
export function cyclesOf<T>(nodes: readonly T[], edgesOf: (node: T) => T[]): T[][] {
  const cycles: T[][] = [];
  const seen = new Set<T>();
  for (const root of nodes) {
    if (seen.has(root)) continue;
    const path = [{ node: root, edges: edgesOf(root) }];
    const depths = new Map([[root, 0]]);
    let reported = -1;
    seen.add(root);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const next = top.edges.pop();
      const depth = next === undefined ? undefined : depths.get(next);
      if (next === undefined) {
        depths.delete(top.node);
        path.pop();
        reported = Math.min(reported, path.length - 1);
      } else if (depth !== undefined && depth > reported) {
        cycles.push(path.slice(depth).map(({ node }) => node));
        reported = path.length - 1;
      } else if (!seen.has(next)) {
        seen.add(next);
        depths.set(next, path.push({ node: next, edges: edgesOf(next) }) - 1);
      }
    }
  }
  return cycles;
}

/** Ids that wait for each other, with the first once more at the end. Null when there are none. */
export function findCycle(waits: ReadonlyMap<string, readonly string[]>): string[] | null {
  const [cycle] = cyclesOf([...waits.keys()], (id) => waits.get(id)?.toReversed() ?? []);
  return cycle ? [...cycle, ...cycle.slice(0, 1)] : null;
}
