import { unlessRefused } from '../../errors.ts';
import { enginePid } from '../connection/connection.ts';
import type { Project } from '../project.ts';
import { instanceViews, unwatchedViews } from '../views/instances.ts';
import { plannerViews } from '../views/planners.ts';
import { recentGain } from '../views/recent-gain.ts';
import { questionsAmong, runView } from '../views/views.ts';

/** `klique status` of the plan named, or else of all. `older` counts the finished plans beyond `maxFinished`. */
export async function readStatus(project: Project, typed: string | undefined, maxFinished: number | null) {
  const finished = project.known().filter(({ mode }) => mode === 'finished');
  const older = new Set(
    maxFinished && typed === undefined ? finished.slice(0, -maxFinished).map(({ plan }) => plan) : [],
  );
  const planners = plannerViews(project).filter(({ plan }) => typed === undefined || plan.includes(typed));
  // A plan that is still being written has no run.
  const named = (name: string) =>
    planners.length > 0 ? unlessRefused(() => project.pickRun(name)) : project.pickRun(name);
  const sections =
    typed === undefined ? [] : project.runsOfFile(unlessRefused(() => project.planPath(typed, true)) ?? '');
  const picked =
    typed === undefined || sections.length > 1
      ? project.runs(({ plan }) => (typed === undefined ? !older.has(plan) : sections.some((one) => one.plan === plan)))
      : [named(typed) ?? []].flat();
  const runs = picked.map(({ run }) => run);
  const pid = await enginePid(project.home);
  return {
    engine: { pid },
    plans: runs.map((run) => ({ ...runView(run, pid !== null), gain: recentGain(project.home, run) })),
    instances: pid === null ? await unwatchedViews(project) : instanceViews(project),
    planners,
    questions: runs
      .flatMap((run) => questionsAmong(project.known(), run))
      .concat(planners.flatMap(({ question }) => question ?? [])),
    older: older.size,
  };
}
