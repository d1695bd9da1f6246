import { planName, splitFarPlan } from '../../project/plans/name.ts';
import { isAmong } from '../../workflow/queries.ts';
import type { Evidence, Run } from '../../workflow/state.ts';

/** A site's run in this machine's terms. None of its paths leads anywhere here, and none of its commands would run. */
export function asCopy(run: Run, plan: string, repo: string, host: string): Run {
  const there = (path: string) => `${host}:${path}`;
  const { notify: _, web_url: __, ...settings } = run.settings;
  const { queue } = run;
  const named = <T extends { name: string }>(one: T | null) =>
    one && { ...one, name: one.name && `${one.name}@${host}` };
  // Other sites have the other sections, which would seem to wait here for ever.
  const isOwn = (id: string) => isAmong(id, splitFarPlan(plan)?.section ?? null);
  return {
    ...run,
    repo,
    name: planName(plan, repo),
    settings,
    worktrees: there(run.worktrees),
    queue: queue && { ...queue, stack_on: named(queue.stack_on), wait: named(queue.wait) },
    deliveries: run.deliveries
      .filter(({ id }) => isOwn(id))
      .map((delivery) => ({ ...delivery, worktree: there(delivery.worktree) })),
    tasks: run.tasks
      .filter(({ delivery }) => isOwn(delivery))
      .map(({ work, ...task }) => ({
        ...task,
        work: work && { ...withoutLogs(work), worktree: there(work.worktree) },
      })),
  };
}

export function withoutLogs<T extends Evidence>(evidence: T): T {
  return { ...evidence, checks: evidence.checks.map((check) => ({ ...check, log: '', flaky_log: undefined })) };
}

/** What is left of a run that its site has lost: the tasks that were committed. */
export function withoutWork(run: Run): Run {
  return {
    ...run,
    ...{ mode: 'stopped', question: null, job: null, finishing: [], queue: null, watch: null, confirmed: false },
    deliveries: run.deliveries.map((delivery) => ({ ...delivery, question: null, aside: null, feedback: null })),
    tasks: run.tasks.map((task) => ({
      ...task,
      work: null,
      approval: null,
      phase: task.work ? 'planned' : task.phase,
    })),
  };
}
