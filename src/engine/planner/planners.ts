import { closeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { KliqueError, messageOf } from '../../errors.ts';
import { DraftFolder, type Outcome, outcomeOf, type PlanRequest } from '../../store/drafts.ts';
import { basicEnvironment, type Environment } from '../../system/environment/environment.ts';
import { tryLock } from '../../system/lock.ts';
import { Session } from '../../system/tmux/session.ts';
import type { Engine } from '../engine.ts';
import { stopPlanner } from './agent.ts';
import type { PlannerContext } from './context.ts';
import { keepDraft } from './draft.ts';
import { writePlan } from './rounds.ts';
import { keepOtherFiles, removeWorktree } from './worktree.ts';

const CLIENT_CHECK_MS = 500;

/** The plans being written. Each goes on from what its folder says, so a new engine takes up a dead one's. */
export class Planners {
  private readonly running = new Set<string>();

  constructor(private readonly engine: Engine) {}

  get isIdle(): boolean {
    return this.running.size === 0;
  }

  async start(): Promise<void> {
    for (const folder of DraftFolder.all(this.engine.home)) {
      if (folder.read()?.progress.isOver === false) this.run(folder, await this.engine.environments.adopt(folder.key));
    }
  }

  /** Safe to ask twice, as a client does whose engine died before it answered. */
  async begin(id: string, order: PlanRequest, env: Environment): Promise<void> {
    const folder = new DraftFolder(this.engine.home, id);
    if (folder.read()) return;
    await this.engine.environments.set(folder.key, env);
    folder.write('order', order);
    this.run(folder, env);
  }

  private run(folder: DraftFolder, env: Environment | null): void {
    this.running.add(folder.id);
    void this.carryOut(folder, env)
      .catch((error) => console.error(new Date().toISOString(), 'Writing a plan', error))
      .finally(() => this.running.delete(folder.id));
  }

  private async carryOut(folder: DraftFolder, env: Environment | null): Promise<void> {
    const { tmux, environments } = this.engine;
    const stored = folder.read();
    if (!stored) return;
    const wanted = new AbortController();
    const job: PlannerContext = {
      folder,
      order: stored.order,
      get progress() {
        return stored.progress;
      },
      worktree: folder.worktreeFor(stored.order),
      env: env ?? basicEnvironment(),
      session: new Session(tmux, folder.key),
      abort: wanted.signal,
      ensureTmux: () => environments.ensureHeld(),
      save(changes, ...news) {
        stored.progress = { ...stored.progress, ...changes, news: [...stored.progress.news, ...news] };
        folder.write('progress', stored.progress);
      },
    };
    void abortWithClient(folder, wanted);
    try {
      if (!job.progress.outcome) job.save({ outcome: await outcomeOfWork(job, env !== null), asking: null });
    } finally {
      wanted.abort();
      await clearAway(job);
      await environments.release(folder.key);
      job.save({ isOver: true });
    }
  }
}

async function outcomeOfWork(job: PlannerContext, hasEnvironment: boolean): Promise<Outcome> {
  try {
    if (!hasEnvironment) throw new KliqueError("The planner went with klique's tmux server, as in a reboot.", '', 1);
    return await writePlan(job);
  } catch (error) {
    const outcome = job.abort.aborted
      ? outcomeOf({ status: 'cancelled', message: 'The planner was stopped.' })
      : outcomeOf({ status: 'failed', message: messageOf(error) });
    await stopPlanner(job);
    return { ...outcome, ...keepDraft(job) };
  }
}

/** A worktree whose files could not be kept stays. */
async function clearAway(job: PlannerContext): Promise<void> {
  try {
    await stopPlanner(job);
    await job.session.kill();
    if (!job.progress.outcome) throw new Error("The planner's work could not be saved.");
    await keepOtherFiles(job);
    await removeWorktree(job);
  } catch (error) {
    job.save({}, `${job.worktree} stays, as it could not be cleared away: ${messageOf(error)}`);
  }
}

async function abortWithClient({ clientLock }: DraftFolder, wanted: AbortController): Promise<void> {
  for (; !wanted.signal.aborted; await sleep(CLIENT_CHECK_MS)) {
    const lock = await tryLock(clientLock).catch(() => null);
    if (lock === null) continue;
    closeSync(lock);
    wanted.abort();
  }
}
