import { describeNeed } from '../../wording/needs.ts';
import type { Project } from '../project.ts';

/** What each task of a run needs, by key, and the round in which it could start. One with no list needs all before it. */
export function readGraph(project: Project, plan: string) {
  const placed = new Map<string, { key: string; round: number }>();
  let lastRound = 0;
  return project
    .pickRun(plan)
    .run.tasks.filter(({ stale }) => !stale)
    .map(({ key, address, needs }) => {
      const known = needs?.flatMap((need) => {
        const other = placed.get(need.address);
        return other ? { ...other, why: describeNeed(need) } : [];
      });
      const round = 1 + (known ? known.reduce((latest, need) => Math.max(latest, need.round), 0) : lastRound);
      lastRound = Math.max(lastRound, round);
      placed.set(address, { key, round });
      return { key, round, needs: known?.map(({ key, why }) => ({ key, why })) ?? null };
    });
}
