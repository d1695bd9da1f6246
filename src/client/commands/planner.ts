import { randomBytes } from 'node:crypto';
import { closeSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { KliqueError } from '../../errors.ts';
import { tasksJsonPath } from '../../project/trackers/tasks-json/tasks-json.ts';
import type { Params } from '../../protocol/methods.ts';
import { DraftFolder, type Progress } from '../../store/drafts.ts';
import { tryLock } from '../../system/lock.ts';
import { TmuxServer } from '../../system/tmux/server.ts';
import { Session } from '../../system/tmux/session.ts';
import { Connection } from '../connection/connection.ts';
import { EngineLink } from '../connection/engine-link.ts';
import { requireEnv } from '../context.ts';
import type { Project } from '../project.ts';
import { readDetachKey } from '../views/panes.ts';

const POLL_MS = 100;
/** It marks the folder of a draft that the person has been told of. */
const REPORTED_FILE = 'told';

type DraftParams = Omit<Params<'draft'>, 'id' | 'env'>;

export async function draftPlan(project: Project, params: DraftParams): Promise<Drafting> {
  const folder = new DraftFolder(project.home, randomBytes(4).toString('hex'));
  project.home.create();
  mkdirSync(folder.path(), { recursive: true, mode: 0o700 });
  return new Drafting(project, folder, params, await tryLock(folder.clientLock));
}

/** A plan that the engine is writing for this client, through any number of engines. */
export class Drafting {
  private link: EngineLink | undefined;

  constructor(
    private readonly project: Project,
    private readonly folder: DraftFolder,
    private readonly params: DraftParams,
    private lock: number | null,
  ) {}

  /** Waits a moment, and gives where things stand. The first call starts the work. */
  async next(): Promise<Progress> {
    if (this.link) await sleep(POLL_MS);
    this.link ??= await this.begin();
    if (this.link.failure) throw this.link.failure;
    return this.read().progress;
  }

  /** The engine then ends the planner, keeps its draft and clears up. */
  cancel(): void {
    if (this.lock !== null) closeSync(this.lock);
    this.lock = null;
  }

  async attach(): Promise<void> {
    await attachTo(this.project, this.folder);
  }

  /** Gives the result, once the work is over. The folder stays if it holds anything that the person may want. */
  finish() {
    const { folder, project } = this;
    const { order, progress } = this.read();
    const { outcome } = progress;
    if (!outcome)
      throw new KliqueError("klique's engine failed while the plan was written.", `See ${project.home.engineLog}`, 1);
    const isDisposable = outcome.plan && ![folder.leftovers, folder.worktreeFor(order)].some(existsSync);
    if (isDisposable) rmSync(folder.path(), { recursive: true, force: true, maxRetries: 3 });
    else writeFileSync(folder.path(REPORTED_FILE), '');
    return {
      outcome: { ...outcome, tasks_json: outcome.plan && tasksJsonPath(outcome.plan) },
      folder: folder.path(),
      earlierDrafts: takeUnreportedDrafts(project),
    };
  }

  close(): void {
    this.link?.close();
  }

  private read() {
    const stored = this.folder.read();
    if (stored) return stored;
    throw new KliqueError(`The planner's record in ${this.folder.path()} is gone or damaged.`, 'Try again.', 1);
  }

  private async begin(): Promise<EngineLink> {
    const { project, folder, params } = this;
    const env = requireEnv(project);
    const first = await Connection.open(project);
    await first.request('draft', { ...params, id: folder.id, env }).catch((error: unknown) => {
      // An engine that died before it answered may have begun all the same.
      if (folder.read()) return;
      first.close();
      throw error;
    });
    // Two clients of different versions must not keep replacing each other's engine.
    return new EngineLink(project, { first, needsAnyEngine: true });
  }
}

function readDrafts({ home, repo }: Project) {
  return DraftFolder.all(home).flatMap((folder) => {
    const stored = folder.read();
    return stored?.order.repo === repo ? [{ folder, ...stored }] : [];
  });
}

/** The drafts that were kept when their client was gone, as after a reboot. Each is given once. */
function takeUnreportedDrafts(project: Project): string[] {
  return readDrafts(project).flatMap(({ folder, progress: { outcome } }) => {
    if (!outcome?.draft || existsSync(folder.path(REPORTED_FILE))) return [];
    writeFileSync(folder.path(REPORTED_FILE), '');
    return [outcome.draft];
  });
}

/** Enters a planner's pane if `klique attach` can mean one, and returns whether it did. */
export async function attachPlanner(project: Project, name: string | undefined): Promise<boolean> {
  const isMeant = name === undefined ? project.known().every(({ mode }) => mode !== 'running') : name === 'planner';
  const live = isMeant ? readDrafts(project).filter(({ progress }) => !progress.outcome) : [];
  for (const { folder } of [...live.filter(({ progress }) => progress.asking), ...live]) {
    if (await attachTo(project, folder)) return true;
  }
  return false;
}

async function attachTo(project: Project, { key }: DraftFolder): Promise<boolean> {
  const session = new Session(new TmuxServer(project.home.tmuxSocket), key);
  if (!(await session.pane())) return false;
  await session.attach(readDetachKey(project));
  return true;
}
