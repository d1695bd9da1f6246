import type { Duplex } from 'node:stream';
import { KliqueError } from '../../errors.ts';
import { newServer } from '../../protocol/channel.ts';
import type { Method, Params, Reply } from '../../protocol/methods.ts';
import { METHODS } from '../../protocol/methods.ts';
import { diskFullError, isOutOfSpace } from '../../store/disk-space.ts';
import { STATE_FORMAT } from '../../store/state-file.ts';
import type { Environment } from '../../system/environment/environment.ts';
import { Git } from '../../system/git/git.ts';
import { BUILD } from '../../system/version.ts';
import type { Action } from '../../workflow/events.ts';
import { clean, survey } from '../clean/clean.ts';
import type { Engine } from '../engine.ts';
import { createInstance } from '../instances/create.ts';
import { reviveInstances, steerInstance } from '../instances/steer.ts';
import { logFault } from '../log.ts';
import { isPlannerQuestion } from '../planner/question.ts';
import { resolvePlanRequest } from '../planner/request.ts';
import { resumeQueue } from '../queue/turns.ts';
import { startReview } from '../review/start-review.ts';
import { examineHost } from '../sites/examine.ts';
import { forwardView } from '../sites/forward.ts';
import { requireNoRival } from '../sites/rivals.ts';
import { farHandler } from '../sites/route.ts';
import { requester } from '../sites/waiting.ts';
import { readIssue } from '../start/read-issue.ts';
import { previewRun, resumeRun, startRun } from '../start/start-run.ts';
import { requirePerson } from './only-the-person.ts';
import { relocate } from './relocate.ts';
import { RequestQueues } from './request-queues.ts';
import { requestFix, requestSync, requestWatch } from './sync-and-fix.ts';

const OLDER_RETRY_MS = 10_000;

/** A handler whose reply is empty returns nothing. */
type Returned<M extends Method> = Reply<M> extends Record<string, never> ? unknown : Reply<M>;

/** Says which part of the engine carries out each of the protocol's methods. */
export function handlers(engine: Engine, shutDown: (params: Params<'shutdown'>) => void) {
  const { runs, instances, environments, sites } = engine;
  const rpc = Object.assign(newServer(logFault), { pending: 0 });
  const queues = new RequestQueues(runs);
  const add = <M extends Method>(method: M, handle: (params: Params<M>, socket: Duplex) => Promise<Returned<M>>) =>
    rpc.addMethod(method, async (raw: unknown, socket) => {
      rpc.pending++;
      try {
        await requirePerson(runs, method, raw);
        const params = METHODS[method].params.parse(raw) as Params<M>;
        const far = farHandler(sites, runs, method, params);
        // A slow host must hold up no request about a run here.
        if (far) return await requester.run(socket, far);
        return (await queues.take(method, params, () => handle(params, socket))) ?? {};
      } catch (error) {
        throw isOutOfSpace(error) ? diskFullError(engine.home.folder) : error;
      } finally {
        rpc.pending--;
      }
    });

  const restoreEnvironment = async (plan: string, env: Environment | null) => {
    const run = runs.unfinished[plan];
    // A far run gets the person's variables only with their yes.
    if (run && env && (!environments.get(run.id) || (run.site && !run.confirmed)))
      await environments.set(run.id, env, run.flags.headless);
  };
  const act = async (plan: string, env: Environment | null, action: Action) => {
    await restoreEnvironment(plan, env);
    runs.reload(plan);
    const after = runs.dispatch(plan, action);
    // A `no` has put the settings back by the time that the person is told.
    const run = runs.unfinished[plan];
    if (env && run?.git_changes.some(({ is_declined: isDeclined }) => isDeclined))
      await runs.repository(run.repo).look(new Git(run.repo, environments.get(run.id) ?? env));
    return { after };
  };

  rpc.addMethod('hello', () => ({ pid: process.pid, build: BUILD }));
  add('shutdown', async (params, socket) =>
    params.replacing && params.format < STATE_FORMAT ? refuseOlder(socket) : shutDown(params),
  );
  add('run', async (params) => {
    requireNoRival(sites, params.plan);
    return { after: await startRun(runs, params) };
  });
  add('review', (params) => startReview(runs, params));
  add('restoreEnvironment', async ({ plan, env }) => {
    await restoreEnvironment(plan, env);
    const run = runs.unfinished[plan];
    if (run) await resumeQueue(runs, run.repo, env);
    engine.schedule();
  });
  add('relocate', (params) => relocate(runs, params));
  add('preview', (params) => previewRun(runs, params));
  add('readIssue', (params) => readIssue(engine.home, params));
  add('sync', async (params) => ({ after: await requestSync(runs, params) }));
  add('watch', async (params) => ({ after: await requestWatch(runs, params) }));
  add('fix', async (params) => ({ after: await requestFix(runs, params) }));
  add('answer', async ({ plan, env, ...answer }) => {
    if (!isPlannerQuestion(answer.id)) return act(plan, env, { type: 'answered', ...answer });
    await engine.planners.answer({ plan, env, ...answer });
    return { after: null };
  });
  add('move', ({ plan, env, ...move }) => act(plan, env, { type: 'moved', ...move }));
  add('visit', ({ plan, env, address }) => act(plan, env, { type: 'visited', address }));
  add('addNote', ({ plan, text }) => act(plan, null, { type: 'note_added', text }));
  add('removeNote', ({ plan, number }) => act(plan, null, { type: 'note_removed', number }));
  add('newInstance', (params) => createInstance(runs, instances, params));
  add('steerInstance', (params) => steerInstance(instances, params));
  add('revive', (params) => reviveInstances(instances, params));
  add('draft', async (params) =>
    engine.planners.begin(params.id, await resolvePlanRequest(engine.home, params), params.env),
  );
  add('stopPlanner', async ({ id }) => engine.planners.stop(id));
  add('survey', async (params) => ({ items: await survey(engine, params) }));
  add('clean', (params) => clean(engine, params));
  add('resume', async (params) => {
    requireNoRival(sites, params.plan);
    return { after: await resumeRun(runs, params) };
  });
  add('giveUp', async ({ plan }) => {
    runs.giveUp(plan);
    return { after: null };
  });
  add('reachSites', (params) => sites.reach(params));
  add('viewFarRun', (params, socket) => requester.run(socket, forwardView, sites, params));
  add('examineHost', async (params, socket) => ({ findings: await requester.run(socket, examineHost, sites, params) }));
  add('mayISteer', async () => {});
  add('pause', ({ plan }) => act(plan, null, { type: 'paused', why: 'asked' }));
  add('stop', ({ plan, env }) => act(plan, env, { type: 'stopped' }));
  return rpc;
}

/** An older klique could not read the state, so the runs would be left with no engine. */
function refuseOlder(socket: Duplex): never {
  const problem = 'A newer klique is at work under this KLIQUE_HOME, and this one cannot read its state.';
  // The first release passes over the refusal. It tries again once the socket closes, and in the end shows the log.
  console.error(problem);
  setTimeout(() => socket.end(), OLDER_RETRY_MS);
  throw new KliqueError(problem, 'Use the newer klique.', 1);
}
