import { randomBytes } from 'node:crypto';
import { closeSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { KliqueError } from '../../errors.ts';
import { tasksJsonPath } from '../../project/trackers/tasks-json.ts';
import { DraftFolder, type Outcome, type PlanRequest, type Progress } from '../../store/drafts.ts';
import { runEnvironment } from '../../system/environment/environment.ts';
import { tryLock } from '../../system/lock.ts';
import { TmuxServer } from '../../system/tmux/server.ts';
import { Session } from '../../system/tmux/session.ts';
import { Connection } from '../connection/connection.ts';
import type { Project } from '../project.ts';
import { detachKeyOf } from '../views/panes.ts';

export type { Outcome };
export { tasksJsonPath };

const POLL_MS = 100;
const TOLD_FILE = 'told';

/** A plan that the engine is writing for this client, through any number of engines. */
export class Drafting {
  private engine: Connection | null = null;

  private constructor(
    private readonly project: Project,
    readonly folder: DraftFolder,
    private readonly order: PlanRequest,
    private lock: number | null,
  ) {}

  static async open(project: Project, order: PlanRequest): Promise<Drafting> {
    const folder = new DraftFolder(project.home, randomBytes(4).toString('hex'));
    project.home.create();
    mkdirSync(folder.path(), { recursive: true, mode: 0o700 });
    return new Drafting(project, folder, order, await tryLock(folder.clientLock));
  }

  /** Waits a moment, and gives where things stand. The first call starts the work. */
  async next(): Promise<Progress> {
    if (this.engine) await sleep(POLL_MS);
    else await this.connect();
    const stored = this.folder.read();
    if (stored) return stored.progress;
    throw new KliqueError(`The planner's record in ${this.folder.path()} is gone or damaged.`, 'Try again.', 1);
  }

  /** The engine then ends the planner, keeps its draft and clears up. */
  cancel(): void {
    if (this.lock !== null) closeSync(this.lock);
    this.lock = null;
  }

  async attach(): Promise<void> {
    await attachTo(this.project, this.folder);
  }

  /** With `outcome`, the person has been told it. The folder stays if it holds anything that they may want. */
  close(outcome: Outcome | null): void {
    this.engine?.close();
    const isSpent = outcome?.plan && ![this.folder.leftovers, this.folder.worktreeFor(this.order)].some(existsSync);
    if (isSpent) rmSync(this.folder.path(), { recursive: true, force: true, maxRetries: 3 });
    else if (outcome) writeFileSync(this.folder.path(TOLD_FILE), '');
  }

  private async connect(): Promise<void> {
    const { home, id } = this.folder;
    const hasBegun = this.folder.read() !== null;
    // Once it has begun, an engine of another version will do. Two clients must not keep replacing each other's.
    const engine = (hasBegun && (await Connection.find(home))) || (await Connection.open(home));
    this.engine = engine;
    void engine.closed.then(() => {
      this.engine = null;
    });
    if (hasBegun) return;
    await engine.request('draft', { id, order: this.order, env: runEnvironment() }).catch((error) => {
      if (!this.folder.read()) throw error;
    });
  }
}

function draftsOf({ home, repo }: Project) {
  return DraftFolder.all(home).flatMap((folder) => {
    const stored = folder.read();
    return stored?.order.repo === repo ? [{ folder, ...stored }] : [];
  });
}

/** The drafts that were kept when their client was gone, as after a reboot. Each is given once. */
export function untoldDrafts(project: Project, own: DraftFolder): string[] {
  return draftsOf(project).flatMap(({ folder, progress: { outcome } }) => {
    if (!outcome?.draft || folder.id === own.id || existsSync(folder.path(TOLD_FILE))) return [];
    writeFileSync(folder.path(TOLD_FILE), '');
    return [outcome.draft];
  });
}

/** Enters a planner's pane if `klique attach` can mean one, and returns whether it did. */
export async function attachPlanner(project: Project, name: string | undefined): Promise<boolean> {
  const isMeant = name === undefined ? project.known().every(({ mode }) => mode !== 'running') : name === 'planner';
  const live = isMeant ? draftsOf(project).filter(({ progress }) => !progress.outcome) : [];
  for (const { folder } of [...live.filter(({ progress }) => progress.asking), ...live]) {
    if (await attachTo(project, folder)) return true;
  }
  return false;
}

async function attachTo(project: Project, { key }: DraftFolder): Promise<boolean> {
  const session = new Session(new TmuxServer(project.home.tmuxSocket), key);
  if (!(await session.pane())) return false;
  await session.attach(detachKeyOf({ project }));
  return true;
}
