import { KliqueError } from '../../errors.ts';
import type { Params, Reply } from '../../protocol/methods.ts';
import { Home } from '../../store/home.ts';
import { runEnvironment } from '../../system/environment/environment.ts';
import { openQuestions } from '../../workflow/queries.ts';
import { Connection } from '../connection/connection.ts';
import { Follower } from '../connection/follower.ts';
import type { Project } from '../project.ts';

/** What a person can make the engine do. Each gives a follower that begins at the request's own history. */

type Own<P> = Omit<P, 'env' | 'repo'>;

export function startRun(project: Project, params: Own<Params<'run'>>): Promise<Follower> {
  const request = { ...params, repo: project.repo, from: project.from, env: runEnvironment() };
  return send(project.home, params.plan, (engine) => engine.request('run', request));
}

export async function previewRun({ home, repo, from }: Project, params: Own<Params<'run'>>): Promise<Reply<'preview'>> {
  const engine = await Connection.open(home);
  try {
    return await engine.request('preview', { ...params, repo, from, env: runEnvironment() });
  } finally {
    engine.close();
  }
}

export function syncRun({ home }: Project, plan: string): Promise<Follower> {
  return send(home, plan, (engine) => engine.request('sync', { plan, env: runEnvironment() }));
}

/** Null when the forge has nothing that needs fixing. */
export async function fixDelivery({ home }: Project, params: Own<Params<'fix'>>): Promise<Follower | null> {
  let isNeeded = true;
  const follower = await send(home, params.plan, async (engine) => {
    const { after } = await engine.request('fix', { ...params, env: runEnvironment() });
    isNeeded = after !== null;
    return { after: after ?? 0 };
  });
  if (!isNeeded) follower.close();
  return isNeeded ? follower : null;
}

export function answerQuestion({ home }: Project, params: Own<Params<'answer'>>): Promise<Follower> {
  return send(home, params.plan, (engine) => engine.request('answer', { ...params, env: runEnvironment() }));
}

export function moveTask({ home }: Project, params: Own<Params<'move'>>): Promise<Follower> {
  return send(home, params.plan, (engine) => engine.request('move', { ...params, env: runEnvironment() }));
}

export function visitTask({ home }: Project, params: Own<Params<'visit'>>): Promise<Follower> {
  return send(home, params.plan, (engine) => engine.request('visit', { ...params, env: runEnvironment() }));
}

export function pauseRun({ home }: Project, plan: string): Promise<Follower> {
  return send(home, plan, (engine) => engine.request('pause', { plan }));
}

export function stopRun({ home }: Project, plan: string): Promise<Follower> {
  return send(home, plan, (engine) => engine.request('stop', { plan, env: runEnvironment() }));
}

/** The question that an answer means. Its id may be left out when only one is open. */
export function findQuestion(project: Project, id: string | undefined): { plan: string; id: string } {
  const open = project
    .unfinishedRuns()
    .flatMap(({ plan, run }) => openQuestions(run).map((question) => ({ plan, id: question.id })));
  const ids = open.map((question) => question.id).join(', ');
  const found =
    id === undefined ? open[0] : open.find((question) => question.id === id.toLowerCase().replace(/^(?=\d)/, 'q'));
  if (open.length === 0) throw new KliqueError('No question is open.', 'klique status shows where things stand.');
  if (!found) throw new KliqueError(`Question ${id} is not open.`, `Open now: ${ids}. klique status shows them.`);
  if (id === undefined && open.length > 1) {
    throw new KliqueError(`Several questions are open: ${ids}.`, 'Say which: klique answer ID CHOICE');
  }
  return found;
}

export async function enginePid(home: Home): Promise<number | null> {
  const engine = await Connection.find(home);
  engine?.close();
  return engine?.pid ?? null;
}

/** Returns whether there was an engine. */
export async function stopEngine(): Promise<boolean> {
  const engine = await Connection.find(new Home());
  await engine?.shutDown(false);
  return engine !== null;
}

async function send(home: Home, plan: string, request: (engine: Connection) => PromiseLike<{ after: number }>) {
  const engine = await Connection.open(home);
  try {
    return new Follower(home, plan, (await request(engine)).after, engine);
  } catch (error) {
    engine.close();
    throw error;
  }
}
