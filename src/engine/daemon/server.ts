import { chmodSync, existsSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { createJSONRPCErrorResponse, JSONRPCServer, type JSONRPCServerAndClient } from 'json-rpc-2.0';
import { KliqueError, messageOf } from '../../errors.ts';
import { openChannel, REFUSAL } from '../../protocol/channel.ts';
import { METHODS, type Method, type Notice, type Params, type Reply } from '../../protocol/methods.ts';
import { diskFullError, isOutOfSpace } from '../../store/disk-space.ts';
import type { Environment } from '../../system/environment/environment.ts';
import { Git } from '../../system/git/git.ts';
import { BUILD } from '../../system/version.ts';
import type { Action } from '../../workflow/events.ts';
import { clean, survey } from '../clean/clean.ts';
import type { Engine } from '../engine.ts';
import { createInstance } from '../instances/create.ts';
import { reviveInstances, steerInstance } from '../instances/steer.ts';
import { resolvePlanRequest } from '../planner/request.ts';
import { previewRun, startRun } from '../start/start-run.ts';
import { requirePerson } from './only-the-person.ts';
import { relocate } from './relocate.ts';
import { RequestQueues } from './request-queues.ts';
import { requestFix, requestSync } from './sync-and-fix.ts';

const IDLE_CHECK_MS = 200;
// This is long enough for the client that started the engine to reach it.
const FIRST_CLIENT_MS = 3000;

/** A handler whose reply is empty returns nothing. */
type Returned<M extends Method> = Reply<M> extends Record<string, never> ? unknown : Reply<M>;

/** Serves clients until it is told to stop, or has neither a run nor a client. */
export function serve(engine: Engine): void {
  const { engineSocket } = engine.home;
  const clients = new Set<JSONRPCServerAndClient>();
  let hasHadClient = false;
  let isLeaving = false;
  const tell = (notice: Notice) => {
    for (const client of clients) client.notify(notice, {});
  };

  const leave = async () => {
    if (isLeaving) return;
    isLeaving = true;
    server.close();
    // A run that is not running gets a new environment from the client that next acts on it.
    if (engine.isIdle) await engine.environments.releaseAll().catch((error) => logFault('Leaving', error));
    setImmediate(() => process.exit(0));
  };

  const rpc = methods(engine, ({ replacing }) => {
    if (!replacing) tell('stopping');
    void leave();
  });
  const server = createServer((socket) => {
    const client = openChannel(socket, rpc);
    clients.add(client);
    hasHadClient = true;
    socket.on('close', () => clients.delete(client));
  });
  // This engine holds the lock, so a socket that is there is a dead one's.
  rmSync(engineSocket, { force: true });
  const listen = () => server.listen(engineSocket, () => chmodSync(engineSocket, 0o600));
  listen();

  engine.on('changed', () => tell('changed'));
  process.on('SIGTERM', leave);
  const born = performance.now();
  setInterval(() => {
    // With its folder gone it has neither its lock nor its state, and a second engine could start beside it.
    if (!existsSync(engine.home.engineLock)) process.exit(0);
    // Systems clear out /tmp, where the socket of a long KLIQUE_HOME lies.
    if (server.listening && !existsSync(engineSocket)) {
      engine.home.create();
      server.close();
      listen();
    }
    const mayLeave = hasHadClient || performance.now() - born > FIRST_CLIENT_MS;
    if (mayLeave && clients.size === 0 && rpc.pending === 0 && engine.isIdle) void leave();
  }, IDLE_CHECK_MS);
}

function methods(engine: Engine, shutDown: (params: Params<'shutdown'>) => void) {
  const rpc = Object.assign(new JSONRPCServer({ errorListener: logFault }), { pending: 0 });
  rpc.mapErrorToJSONRPCErrorResponse = (id, error: unknown) =>
    error instanceof KliqueError
      ? createJSONRPCErrorResponse(id, REFUSAL + error.exitCode, error.message, {
          problem: error.problem,
          cure: error.cure,
        })
      : createJSONRPCErrorResponse(id, 0, messageOf(error));

  const queues = new RequestQueues(engine);
  const add = <M extends Method>(method: M, handle: (params: Params<M>) => Promise<Returned<M>>) =>
    rpc.addMethod(method, async (raw: unknown) => {
      rpc.pending++;
      try {
        await requirePerson(engine, method, raw);
        const params = METHODS[method].params.parse(raw) as Params<M>;
        return (await queues.take(method, params, () => handle(params))) ?? {};
      } catch (error) {
        throw isOutOfSpace(error) ? diskFullError(engine.home.folder) : error;
      } finally {
        rpc.pending--;
      }
    });

  const restoreEnvironment = async (plan: string, env: Environment | null) => {
    const run = engine.unfinished[plan];
    if (run && env && !engine.environments.get(run.id)) await engine.environments.set(run.id, env, run.flags.headless);
  };
  const act = async (plan: string, env: Environment | null, action: Action) => {
    await restoreEnvironment(plan, env);
    engine.reload(plan);
    const after = engine.dispatch(plan, action);
    // A `no` has put the settings back by the time that the person is told.
    const run = engine.unfinished[plan];
    if (env && run?.git_changes.some(({ is_declined: isDeclined }) => isDeclined))
      await engine.repository(run.repo).look(new Git(run.repo, engine.environments.get(run.id) ?? env));
    return { after };
  };

  rpc.addMethod('hello', () => ({ pid: process.pid, build: BUILD }));
  add('shutdown', async (params) => shutDown(params));
  add('run', async (params) => ({ after: await startRun(engine, params) }));
  add('restoreEnvironment', ({ plan, env }) => restoreEnvironment(plan, env).then(() => engine.schedule()));
  add('relocate', (params) => relocate(engine, params));
  add('preview', (params) => previewRun(engine, params));
  add('sync', async (params) => ({ after: await requestSync(engine, params) }));
  add('fix', async (params) => ({ after: await requestFix(engine, params) }));
  add('answer', ({ plan, env, ...answer }) => act(plan, env, { type: 'answered', ...answer }));
  add('move', ({ plan, env, ...move }) => act(plan, env, { type: 'moved', ...move }));
  add('visit', ({ plan, env, address }) => act(plan, env, { type: 'visited', address }));
  add('newInstance', (params) => createInstance(engine, params));
  add('steerInstance', (params) => steerInstance(engine, params));
  add('revive', (params) => reviveInstances(engine, params));
  add('draft', (params) => engine.planners.begin(params.id, resolvePlanRequest(engine.home, params), params.env));
  add('survey', async (params) => ({ items: await survey(engine, params) }));
  add('clean', (params) => clean(engine, params));
  add('pause', ({ plan }) => act(plan, null, { type: 'paused', why: 'asked' }));
  add('stop', ({ plan, env }) => act(plan, env, { type: 'stopped' }));
  return rpc;
}

function logFault(message: string, error: unknown): void {
  if (!(error instanceof KliqueError)) console.error(new Date().toISOString(), message, error);
}
