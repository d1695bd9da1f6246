import { KliqueError, unlessRefused } from '../../errors.ts';
import { remarksOnDone } from '../../plan/remarks.ts';
import type { Params, Reply } from '../../protocol/methods.ts';
import { questionText } from '../../wording/questions.ts';
import { apply } from '../../workflow/apply.ts';
import { remotesOf } from '../../workflow/delivery/deliveries.ts';
import { deliveriesToCome, outcomeOf } from '../../workflow/delivery/due.ts';
import { isOpen, tasksInScope } from '../../workflow/queries.ts';
import { startQuestion } from '../../workflow/questions/start.ts';
import { claimAll } from '../branches/claims.ts';
import type { Runs } from '../loop/runs.ts';
import { resumeQueue } from '../queue/turns.ts';
import { prepareRun } from './prepare-run.ts';
import { noteEnvironment } from './resumed-environment.ts';
import type { StartRequest } from './review-run.ts';

export async function startRun(runs: Runs, request: StartRequest): Promise<number> {
  const { plan, env } = request;
  const known = runs.run(plan);
  // Whoever comes too late to follow a review gets its verdict.
  if (known?.review && known.mode === 'finished' && !request.fresh) return known.last_entry;
  const { id, file, inForce, action } = await prepareRun(runs, request, (look) => look());
  try {
    await runs.environments.set(id, env, action.flags.headless);
    const after = runs.dispatch(plan, action);
    runs.sources.keep(id, file);
    inForce.keep(id);
    // With nothing left to build, there is no start question to say this.
    if (action.seed && file.plan.tasks.every(({ done }) => done))
      for (const remark of remarksOnDone(file.plan.tasks)) runs.note(plan, remark, true);
    claimAll(runs.home, runs.unfinished[plan]);
    if (!action.seed) await noteEnvironment(runs, plan);
    if (request.queue || !action.seed) await resumeQueue(runs, request.repo, env);
    return after;
  } finally {
    if (runs.unfinished[plan]?.id !== id) await runs.environments.release(id);
    if (known && runs.run(plan)?.id !== known.id) await runs.environments.release(known.id);
  }
}

/** A `klique run` with no flags, for a run that is paused or stopped. */
export async function resumeRun(runs: Runs, { plan, env }: Params<'resume'>): Promise<number> {
  const run = runs.unfinished[plan];
  if (run?.mode !== 'paused' && run?.mode !== 'stopped')
    throw new KliqueError(`${run?.name ?? plan} is neither paused nor stopped.`, '', 1);
  const request = { plan, repo: run.repo, flags: {}, only: null, whole: false, fresh: false };
  return startRun(runs, { ...request, env: runs.environmentFor(run, env) });
}

/** `--dry-run`: the same request, applied to a state that is then thrown away. */
export async function previewRun(runs: Runs, request: Params<'run'>): Promise<Reply<'preview'>> {
  const { plan } = request;
  const problems = new Set<string>();
  const collect = ({ message }: KliqueError) => problems.add(message);
  const { file, action } = await prepareRun(runs, request, (look) => unlessRefused(look, collect));
  const known = runs.run(plan);
  const before = { last_question: 0, plans: known ? { [plan]: known } : {} };
  const run = apply(before, { ...action, plan, at: new Date().toISOString() }).state.plans[plan];
  if (!run) throw new Error(`The run of ${plan} went missing.`);
  const texts = new Map(file.plan.tasks.map((task) => [task.address, task]));
  const tasks = tasksInScope(run).filter(isOpen);
  return {
    text:
      tasks.length + deliveriesToCome(run).length > 0
        ? questionText(startQuestion(run), null)
        : [`${run.name} has nothing left to run.`, ...remarksOnDone(file.plan.tasks)].join('\n'),
    plan: run.name,
    branches: run.deliveries.map((delivery) => ({
      name: delivery.branch,
      gets_pr: remotesOf(run) !== null && outcomeOf(run, delivery) === 'pr',
    })),
    tasks: tasks.map(({ id, address, title, checks }) => ({
      id,
      address,
      title,
      checks,
      left_out: texts.get(address)?.leftOut ?? [],
    })),
    problems: [...problems],
  };
}
