import { enginePid } from '../connection/connection.ts';
import type { Project } from '../project.ts';
import { instanceViews, unwatchedViews } from '../views/instances.ts';
import { recentGain } from '../views/recent-gain.ts';
import { questionsAmong, runView } from '../views/views.ts';

/** `klique status` of the plan named, or else of all. `older` counts the finished plans beyond `maxFinished`. */
export async function readStatus(project: Project, typed: string | undefined, maxFinished: number | null) {
  const finished = project.known().filter(({ mode }) => mode === 'finished');
  const older = new Set(
    maxFinished && typed === undefined ? finished.slice(0, -maxFinished).map(({ plan }) => plan) : [],
  );
  const picked = typed === undefined ? project.runs(({ plan }) => !older.has(plan)) : [project.pickRun(typed)];
  const runs = picked.map(({ run }) => run);
  const pid = await enginePid(project.home);
  return {
    engine: { pid },
    plans: runs.map((run) => ({ ...runView(run, pid !== null), gain: recentGain(project.home, run) })),
    instances: pid === null ? await unwatchedViews(project) : instanceViews(project),
    questions: runs.flatMap((run) => questionsAmong(project.known(), run)),
    older: older.size,
  };
}
