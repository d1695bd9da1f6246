import { randomBytes } from 'node:crypto';
import { closeSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { KliqueError } from '../../errors.ts';
import { tasksJsonPath } from '../../project/trackers/tasks-json/tasks-json.ts';
import type { Params } from '../../protocol/methods.ts';
import { DraftFolder } from '../../store/drafts.ts';
import { tryLock } from '../../system/lock.ts';
import { askEngine, Connection } from '../connection/connection.ts';
import { EngineLink } from '../connection/engine-link.ts';
import { requireEnv } from '../context.ts';
import type { Project } from '../project.ts';
import { readDetachKey } from '../views/panes.ts';
import { listedPlanners, plannerSession, plannerView, untoldPlanners } from '../views/planners.ts';
import { runOfPlan } from './plan-revise.ts';

const POLL_MS = 100;

type DraftParams = Omit<Params<'draft'>, 'id' | 'env'>;

export async function draftPlan(project: Project, params: DraftParams): Promise<Drafting> {
  const folder = new DraftFolder(project.home, randomBytes(4).toString('hex'));
  project.home.create();
  mkdirSync(folder.path(), { recursive: true, mode: 0o700 });
  return new Drafting(project, folder, params, await tryLock(folder.clientLock));
}

export async function followPlanner(project: Project, id: string): Promise<Drafting> {
  const folder = new DraftFolder(project.home, id);
  return new Drafting(project, folder, null, await tryLock(folder.clientLock));
}

/** The id of the planner that is meant by its id or a part of its plan's path. With neither, there must be only one. */
export function findPlanner(project: Project, typed: string | undefined): string {
  const all = listedPlanners(project);
  const named = all.filter((one) => !typed || one.folder.id === typed || plannerView(one).plan.includes(typed));
  const live = named.filter(({ progress }) => !progress.outcome);
  const [meant, rival] = live.length > 0 ? live : named.slice(-1);
  if (meant && !rival) return meant.folder.id;
  if (all.length === 0)
    throw new KliqueError('No planner is at work in this repository.', 'klique plan new starts one.');
  const list = all
    .map(plannerView)
    .map(({ id, plan, activity }) => `  ${id}  ${plan}  ${activity}`)
    .join('\n');
  throw new KliqueError(
    meant ? 'There are several planners.' : `No planner fits "${typed}".`,
    `Give one of these ids:\n${list}`,
  );
}

/** Whether a command that names nothing can only mean a planner. */
export function hasOnlyPlanners(project: Project): boolean {
  const hasRun = project.known().some(({ mode }) => mode === 'running' || mode === 'paused');
  return !hasRun && listedPlanners(project).some(({ progress }) => !progress.outcome);
}

/** The engine then ends the planner, keeps its draft and clears up. */
export async function stopPlanner(project: Project, id: string): Promise<void> {
  await askEngine(project, 'stopPlanner', { id });
}

/** A plan that the engine is writing, as one client follows it through any number of engines. */
export class Drafting {
  readonly id: string;
  private link: EngineLink | undefined;

  /** With no `params`, the planner has been started already. */
  constructor(
    private readonly project: Project,
    private readonly folder: DraftFolder,
    private readonly params: DraftParams | null,
    private lock: number | null,
  ) {
    this.id = folder.id;
  }

  /** Waits a moment, and gives where things stand. The first call starts the work. */
  async next() {
    if (this.link) await sleep(POLL_MS);
    this.link ??= await this.begin();
    if (this.link.failure) throw this.link.failure;
    const stored = this.read();
    return { ...plannerView({ folder: this.folder, ...stored }), isOver: stored.progress.isOver };
  }

  /** Gives the result, once the work is over. The folder stays if it holds anything that the person may want. */
  finish() {
    const { folder, project } = this;
    const { order, progress } = this.read();
    const { outcome } = progress;
    if (!outcome)
      throw new KliqueError("klique's engine failed while the plan was written.", `See ${project.home.engineLog}`, 1);
    // Another client may be following one that has asked.
    const isDisposable =
      this.params &&
      outcome.plan &&
      outcome.changes.length === 0 &&
      !progress.isDetached &&
      ![folder.leftovers, folder.textsAtStart, folder.worktreeFor(order)].some(existsSync);
    if (isDisposable) rmSync(folder.path(), { recursive: true, force: true, maxRetries: 3 });
    else writeFileSync(folder.toldMark, '');
    return {
      outcome: { ...outcome, tasks_json: outcome.plan && !order.revision ? tasksJsonPath(outcome.plan) : null },
      isRevision: order.revision !== null,
      run: order.revision && runOfPlan(project.refresh(), order.revision.path),
      plan: plannerView({ folder, order, progress }).plan,
      folder: folder.path(),
      oldTexts: existsSync(folder.oldTexts) ? folder.oldTexts : null,
      earlierDrafts: takeUntoldDrafts(project),
    };
  }

  close(): void {
    this.link?.close();
    if (this.lock !== null) closeSync(this.lock);
    this.lock = null;
  }

  private read() {
    const stored = this.folder.read();
    if (stored) return stored;
    throw new KliqueError(`The planner's record in ${this.folder.path()} is gone or damaged.`, 'Try again.', 1);
  }

  private async begin(): Promise<EngineLink> {
    const { project, folder, params } = this;
    const request = params && { ...params, id: folder.id, env: requireEnv(project) };
    const first = await Connection.open(project);
    if (request) {
      await first.request('draft', request).catch((error: unknown) => {
        // An engine that died before it answered may have begun all the same.
        if (folder.read()) return;
        first.close();
        throw error;
      });
    }
    // Two clients of different versions must not keep replacing each other's engine.
    return new EngineLink(project, { first, needsAnyEngine: true });
  }
}

/** The drafts that were kept when their client was gone, as after a reboot. Each is given once. */
function takeUntoldDrafts(project: Project): string[] {
  return untoldPlanners(project.home, project.repo).flatMap(({ folder, progress: { outcome } }) => {
    if (!outcome?.draft) return [];
    writeFileSync(folder.toldMark, '');
    return [outcome.draft];
  });
}

/** Enters a planner's pane if the name can mean one, and returns whether it did. The name may be its id. */
export async function attachPlanner(project: Project, name: string | undefined): Promise<boolean> {
  const isAny = name === undefined ? project.known().every(({ mode }) => mode !== 'running') : name === 'planner';
  const live = listedPlanners(project).filter(
    ({ folder, progress }) => !progress.outcome && (isAny || folder.id === name),
  );
  const working = live.filter(({ progress }) => !progress.question);
  for (const { folder } of [...working.filter(({ progress }) => progress.asking), ...working]) {
    const session = plannerSession(folder);
    if (!(await session.pane())) continue;
    await session.attach(readDetachKey(project));
    return true;
  }
  const question = live[0]?.progress.question;
  if (!question || name === undefined) return false;
  const cure = `Answer it with: klique answer ${question.id} retry --text "..."`;
  throw new KliqueError('The planner waits for your answer, and has no agent until then.', cure, 1);
}
