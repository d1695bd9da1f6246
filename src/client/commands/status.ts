import { orElse, unlessRefused } from '../../errors.ts';
import { sourceOf } from '../../project/plans/name.ts';
import { readStrictly } from '../../system/encoding.ts';
import { entriesOf } from '../../system/folders.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { isConcurrent } from '../../workflow/parallel/pace.ts';
import type { Run } from '../../workflow/state.ts';
import { enginePid } from '../connection/connection.ts';
import type { Project } from '../project.ts';
import { instanceViews, unwatchedViews } from '../views/instances.ts';
import { withCurrentPass } from '../views/passes.ts';
import { questionsAmong, runView } from '../views/views.ts';

/** `klique status` of the plan named, or else of all. `older` counts the finished plans beyond `maxFinished`. */
export async function readStatus(project: Project, typed: string | undefined, maxFinished: number | null) {
  const finished = project.known().filter(({ mode }) => mode === 'finished');
  const older = new Set(
    maxFinished && typed === undefined ? finished.slice(0, -maxFinished).map(({ plan }) => plan) : [],
  );
  const planners = (await plannersOf(project)).filter(({ plan }) => typed === undefined || plan.includes(typed));
  // A plan that is still being written has no run.
  const named = (name: string) =>
    planners.length > 0 ? unlessRefused(() => project.pickRun(name)) : project.pickRun(name);
  const sections =
    typed === undefined ? [] : project.runsOfFile(unlessRefused(() => project.planPath(typed, true)) ?? '');
  const stored =
    typed === undefined || sections.length > 1
      ? project.runs(({ plan }) => (typed === undefined ? !older.has(plan) : sections.some((one) => one.plan === plan)))
      : [named(typed) ?? []].flat();
  const picked = await Promise.all(
    stored.map(async ({ plan, run }) => ({ plan, run: await withCurrentPass(project, run) })),
  );
  const runs = picked.map(({ run }) => run);
  const gains = runs.some(isConcurrent) ? await import('../views/recent-gain.ts') : null;
  const pid = await enginePid(project.home);
  return {
    engine: { pid },
    plans: picked.map(({ plan, run }) => ({
      ...runView(withUnsentEdit(project, plan, run), pid !== null),
      gain: gains?.recentGain(project.home, run) ?? null,
    })),
    instances: pid === null ? await unwatchedViews(project) : instanceViews(project),
    planners,
    questions: runs
      .flatMap((run) => questionsAmong(project.known(), run))
      .concat(planners.flatMap(({ question }) => question ?? [])),
    older: older.size,
  };
}

/** Loading is most of this command's time, so a part that has nothing to tell is not loaded. */
async function plannersOf(project: Project) {
  if (entriesOf(project.home.path('drafts')).length === 0) return [];
  return (await import('../views/planners.ts')).plannerViews(project);
}

/** A run here follows its plan as that is saved, so a person would expect the same of a far run. */
function withUnsentEdit({ home }: Project, plan: string, run: Run): Run {
  if (!run.far || run.mode === 'finished') return run;
  const [sent, now] = [home.run(run.id, 'plan.md'), sourceOf(plan)].map((path) =>
    orElse(() => readStrictly(path, path), null),
  );
  if (sent === null || now === null || sent === now) return run;
  const note = `The plan has changed here since it was sent. To send it: klique run ${shellQuote(run.name)}`;
  return { ...run, far: { ...run.far, notes: [...run.far.notes, note] } };
}
