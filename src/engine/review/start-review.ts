import { isDeepStrictEqual } from 'node:util';
import type { Params, Reply } from '../../protocol/methods.ts';
import { removeOneOffPlan, writeOneOffPlan } from '../../store/one-off-plans.ts';
import { Git } from '../../system/git/git.ts';
import { isLive } from '../../workflow/queries.ts';
import { givenWork } from '../../workflow/state/review.ts';
import type { Run } from '../../workflow/state.ts';
import type { Runs } from '../loop/runs.ts';
import { startRun } from '../start/start-run.ts';
import { readGivenWork } from './given-work.ts';

/** `klique review`. One that is under way for the same work goes on. One for an older state of it is stopped. */
export async function startReview(runs: Runs, request: Params<'review'>): Promise<Reply<'review'>> {
  const { repo, env } = request;
  const { work, text } = await readGivenWork(runs, new Git(repo, env), request);
  // What was written in the sandbox is not run outside it unasked.
  const isConfined = runs.stored.instances.some(
    ({ id, sandbox }) => sandbox && work.of.kind === 'instance' && id === work.of.id,
  );
  const flags = { ...request.flags, ...(isConfined && { sandbox: request.flags.sandbox ?? true }) };
  const start = (plan: string) =>
    startRun(runs, { plan, repo, env, flags, review: work, only: null, whole: false, fresh: false });
  const earlier = Object.entries(runs.unfinished).filter(
    ([, run]) => run.repo === repo && isLive(run) && !run.review?.verdict && isDeepStrictEqual(run.review?.of, work.of),
  );
  const isSame = (run: Run) =>
    isDeepStrictEqual(givenWork.parse(run.review), work) && runs.sources.planOf(run).plan.oneOff?.text === text;
  const [same] = earlier.find(([, run]) => isSame(run)) ?? [];
  if (same) return { plan: same, after: await start(same) };

  const plan = writeOneOffPlan(runs.home, repo, { kind: 'review', title: work.of.name, text });
  const after = await start(plan).catch((error: unknown) => {
    if (!runs.run(plan)) removeOneOffPlan(plan);
    throw error;
  });
  for (const [other] of earlier) {
    const run = runs.unfinished[other];
    if (run && !runs.environments.get(run.id)) await runs.environments.set(run.id, env, run.flags.headless);
    if (run && isLive(runs.run(other) ?? run)) runs.dispatch(other, { type: 'stopped' });
  }
  return { plan, after };
}
