import type { Link, TaskNeeds } from './needs.ts';

type DirectNeed = Link | { index: number; kind: 'order'; via: null };

/** Every task of a wave needs all of the wave before, so a list for each would grow with the square of their size. */
const MAX_SHARED = 50;

/**
 * Each task's links, and in place of its barrier the tasks behind it that no other there needs. Since needs are
 * transitive, those stand for all.
 */
export function directNeedsOf(needs: readonly TaskNeeds[]): DirectNeed[][] {
  const barriers = new Set(needs.map(({ barrier }) => barrier));
  const unneeded = new Set<number>();
  const behind = new Map<number, number[]>();
  return needs.map(({ links, barrier }, index) => {
    if (barriers.has(index)) behind.set(index, [...unneeded]);
    const all = behind.get(barrier) ?? [];
    const linked = new Set(links.map((link) => link.index));
    const others = (barrier === index ? all : all.slice(-MAX_SHARED)).filter((other) => !linked.has(other));
    for (const other of linked) unneeded.delete(other);
    for (const other of unneeded) {
      if (other >= barrier) break;
      unneeded.delete(other);
    }
    unneeded.add(index);
    const ordered = others.map((other): DirectNeed => ({ index: other, kind: 'order', via: null }));
    return [...links, ...ordered].sort((a, b) => a.index - b.index);
  });
}
