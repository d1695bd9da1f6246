import type { TaskNeeds } from './needs.ts';

/** For each task, the number of tasks in the longest chain that begins with it. */
export function chainsOf(needs: readonly TaskNeeds[]): number[] {
  /** The longest chain among the tasks that link to each task, and among those whose barrier ends with it. */
  const [byLink, byBarrier] = [needs.map(() => 0), needs.map(() => 0)];
  const chains = needs.map(() => 1);
  let behindBarriers = 0;
  for (const [index, { links, barrier }] of [...needs.entries()].reverse()) {
    behindBarriers = Math.max(behindBarriers, byBarrier[index] ?? 0);
    const chain = 1 + Math.max(behindBarriers, byLink[index] ?? 0);
    chains[index] = chain;
    for (const link of links) byLink[link.index] = Math.max(byLink[link.index] ?? 0, chain);
    if (barrier > 0) byBarrier[barrier - 1] = Math.max(byBarrier[barrier - 1] ?? 0, chain);
  }
  return chains;
}

/** For each task, the first round in which it could start if each took one. A task that is not to be built takes none. */
export function roundsOf(needs: readonly TaskNeeds[], isToBuild: (index: number) => boolean): number[] {
  const rounds: number[] = [];
  /** The last round of the first N tasks. */
  const lastOf = [0];
  for (const [index, { links, barrier }] of needs.entries()) {
    const before = links.reduce((last, link) => Math.max(last, rounds[link.index] ?? 0), lastOf[barrier] ?? 0);
    const round = before + (isToBuild(index) ? 1 : 0);
    rounds.push(round);
    lastOf.push(Math.max(round, lastOf[index] ?? 0));
  }
  return rounds;
}
