import { splitFarPlan } from '../../project/plans/name.ts';
import type { Params, Reply } from '../../protocol/methods.ts';
import { describeCiGap } from '../../wording/watch.ts';
import { findDelivery, labelOf } from '../../workflow/delivery/deliveries.ts';
import { awaitsBase, findTask, isLive } from '../../workflow/queries.ts';
import { openPullRequests } from '../../workflow/watch/watching.ts';
import { askEngine, Connection } from '../connection/connection.ts';
import { Follower } from '../connection/follower.ts';
import { type Context, requireEnv } from '../context.ts';
import { transportEnv } from '../far/reach.ts';
import type { PlanRun, Project } from '../project.ts';

type RunMethod =
  | 'run'
  | 'sync'
  | 'fix'
  | 'watch'
  | 'answer'
  | 'move'
  | 'visit'
  | 'addNote'
  | 'removeNote'
  | 'pause'
  | 'resume'
  | 'restoreEnvironment'
  | 'stop';

/** What a person can ask of a run. The client adds where it is asked from. */
export type RunCommand<M extends RunMethod = RunMethod> = {
  [Kind in M]: { kind: Kind } & Omit<Params<Kind>, 'env' | 'repo' | 'from'>;
}[M];

/** Sends a command, and follows the run from the command's own history on. A `fix` that finds nothing gives null. */
export async function follow(project: Project, command: RunCommand): Promise<Follower | null> {
  const engine = await Connection.open(project);
  const before = command.kind === 'run' ? undefined : project.stored.state.plans[command.plan];
  let after: number | null = null;
  try {
    after = await request(project, engine, command);
    return after === null ? null : new Follower(project, command.plan, after, engine, before);
  } finally {
    if (after === null) engine.close();
  }
}

/** Sends a command, and returns where its entries begin in the run's history. */
export async function send(project: Project, command: RunCommand): Promise<number | null> {
  const engine = await Connection.open(project);
  return request(project, engine, command).finally(() => engine.close());
}

async function request(project: Project, engine: Connection, command: RunCommand): Promise<number | null> {
  // Some commands bring no environment, and ssh needs one to find its keys.
  if (splitFarPlan(command.plan)) await engine.tell('reachSites', { wait_ms: null, env: transportEnv(project) });
  if (command.kind === 'restoreEnvironment')
    return engine.request(command.kind, { ...command, env: requireEnv(project) }).then(() => null);
  const { after } = await (command.kind === 'run' || command.kind === 'sync' || command.kind === 'watch'
    ? engine.request(command.kind, { ...command, ...origin(project) })
    : engine.request(command.kind, { ...command, env: project.env }));
  return after;
}

/** Sends a command, and returns what it has done at once. */
export async function act(project: Project, command: RunCommand) {
  const follower = await follow(project, command);
  follower?.close();
  return follower?.read() ?? null;
}

export function askForPreview(project: Project, command: RunCommand<'run'>): Promise<Reply<'preview'>> {
  return askEngine(project, 'preview', { ...command, ...origin(project) });
}

/**
 * The run that `sync`, `fix` or `watch` means. With no plan named, they pass over a review and a plan that is queued
 * with no work yet. With `needsPullRequest`, a `klique do` that has none gives way to a run that has one.
 */
export function findRunToMaintain(project: Project, typed: string | undefined, needsPullRequest: boolean): string {
  const hasPullRequest = ({ run }: PlanRun) => openPullRequests(run).length > 0;
  const givesWay = (one: PlanRun) =>
    needsPullRequest && one.run.asked && !hasPullRequest(one) && project.lastRun(hasPullRequest);
  return project.pickRun(typed, undefined, (one) => !one.run.review && !awaitsBase(one.run) && !givesWay(one)).plan;
}

export function findRunOfTask(project: Project, typed: string | undefined, address: string): string {
  return project.pickRunWith(typed, (run) => findTask(run, address)).plan;
}

/** Where a plan's sections have runs of their own, it is each one that a `pause` or a `stop` can change. */
export function findRunsToHalt(project: Project, typed: string | undefined, kind: 'pause' | 'stop'): string[] {
  const runs = project.pickRuns(typed);
  const going = runs.filter(({ run }) => isLive(run) && (kind === 'stop' || run.mode !== 'paused'));
  return (going.length > 0 ? going : runs.slice(-1)).map(({ plan }) => plan);
}

/** What a `fix` of this pull request, or of any, has just failed to learn of CI. */
export function readCiGaps(project: Project, plan: string, pr: string | null): string[] {
  const { run } = project.pickRun(plan);
  const asked = pr === null ? openPullRequests(run) : [findDelivery(run, pr)];
  return asked.flatMap((delivery) => describeCiGap(labelOf(delivery), delivery.pr_status?.ci) ?? []);
}

export function readNotes(project: Project, plan: string): { path: string; notes: string[] } {
  const { name, notes } = project.pickRun(plan).run;
  return { path: name, notes };
}

/** Fails if this process was started for an agent, a check or a hook. */
export async function requireRightToSteer(context: Context): Promise<void> {
  await askEngine(context, 'mayISteer', {});
}

/** Returns whether there was an engine. */
export async function stopEngine({ home }: Context): Promise<boolean> {
  const engine = await Connection.find(home);
  await engine?.shutDown(false);
  return engine !== null;
}

function origin(project: Project) {
  return { repo: project.repo, from: project.from, env: requireEnv(project) };
}
