import { roundsOf } from '../plan/graph/chains.ts';
import { directNeedsOf } from '../plan/graph/direct-needs.ts';
import { needsOf } from '../plan/graph/needs.ts';
import type { Plan, Task } from '../plan/model.ts';
import { describeNeed } from '../wording/needs.ts';

/** What `--json` adds to each task of the plan, in step with them. Scripts rely on these keys. */
export function graphOf(plan: Plan, isToBuild: (task: Task) => boolean) {
  const needs = needsOf(plan);
  const toBuild = plan.tasks.map(isToBuild);
  const rounds = roundsOf(needs, (index) => toBuild[index] ?? false);
  return directNeedsOf(needs).map((direct, index) => ({
    needs: direct.map((need) => ({ id: plan.tasks[need.index]?.address ?? '', why: describeNeed(need) })),
    needs_all_through: plan.tasks[(needs[index]?.barrier ?? 0) - 1]?.address ?? null,
    round: toBuild[index] ? (rounds[index] ?? null) : null,
  }));
}
