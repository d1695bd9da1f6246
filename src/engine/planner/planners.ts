import { closeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { KliqueError, messageOf } from '../../errors.ts';
import { DraftFolder, makeOutcome, type Outcome, type PlanRequest } from '../../store/drafts.ts';
import type { Home } from '../../store/home.ts';
import { Agent } from '../../supervise/agent.ts';
import { LaunchLog } from '../../supervise/launch-log.ts';
import { basicEnvironment, type Environment } from '../../system/environment/environment.ts';
import { tryLock } from '../../system/lock.ts';
import { Runner } from '../../system/runner/runner.ts';
import { Session } from '../../system/tmux/session.ts';
import type { WorktreeSpec } from '../../worktree/worktree.ts';
import type { Environments } from '../loop/environments.ts';
import type { PlannerContext } from './context.ts';
import { keepDraft } from './draft.ts';
import { writePlan } from './rounds.ts';
import { clearWorktree, keepOtherFiles } from './worktree.ts';

const CLIENT_CHECK_MS = 500;

/** The plans being written. Each goes on from what its folder says, so a new engine takes up a dead one's. */
export class Planners {
  private readonly running = new Set<string>();

  constructor(
    private readonly home: Home,
    private readonly environments: Environments,
  ) {}

  get isIdle(): boolean {
    return this.running.size === 0;
  }

  async start(): Promise<void> {
    for (const folder of DraftFolder.all(this.home)) {
      if (folder.read()?.progress.isOver === false) this.run(folder, await this.environments.adopt(folder.key));
    }
  }

  /** A client asks twice if its engine died before it answered, and that is safe. */
  async begin(id: string, order: PlanRequest, env: Environment): Promise<void> {
    const folder = new DraftFolder(this.home, id);
    if (folder.read()) return;
    await this.environments.set(folder.key, env);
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
    const { environments } = this;
    const stored = folder.read();
    if (!stored) return;
    const wanted = new AbortController();
    const { repo, timeoutMs } = stored.order;
    const worktree: WorktreeSpec = {
      repo,
      path: folder.worktreeFor(stored.order),
      folder: folder.path(),
      timeoutMs,
      abort: wanted.signal,
      // It is on no branch and is never set up, so it has no refs.
      branch: '',
      owner: folder.id,
      setupPin: '',
      env: env ?? basicEnvironment(),
      note: (text) => planner.save({}, text),
    };
    const agent = new Agent({
      host: new Session(environments.tmux, folder.key),
      runner: new Runner(worktree),
      folder: folder.path(),
      tag: folder.key,
      bin: this.home.bin,
      log: new LaunchLog(folder.path()),
      readyHost: () => environments.ensureInTmux(),
    });
    const planner: PlannerContext = {
      folder,
      order: stored.order,
      get progress() {
        return stored.progress;
      },
      worktree,
      agent,
      save(changes, ...news) {
        stored.progress = { ...stored.progress, ...changes, news: [...stored.progress.news, ...news] };
        folder.write('progress', stored.progress);
      },
    };
    void abortWithClient(folder, wanted);
    try {
      if (!planner.progress.outcome)
        planner.save({ outcome: await outcomeOfWork(planner, env !== null), asking: null });
    } finally {
      wanted.abort();
      await clearAway(planner);
      await environments.release(folder.key);
      planner.save({ isOver: true });
    }
  }
}

async function outcomeOfWork(planner: PlannerContext, hasEnvironment: boolean): Promise<Outcome> {
  try {
    if (!hasEnvironment) throw new KliqueError("The planner went with klique's tmux server, as in a reboot.", '', 1);
    return await writePlan(planner);
  } catch (error) {
    const outcome = planner.worktree.abort.aborted
      ? makeOutcome({ status: 'cancelled', message: 'The planner was stopped.' })
      : makeOutcome({ status: 'failed', message: messageOf(error) });
    await planner.agent.stop();
    return { ...outcome, ...keepDraft(planner) };
  }
}

/** A worktree whose files could not be kept stays. */
async function clearAway(planner: PlannerContext): Promise<void> {
  try {
    await planner.agent.stop();
    await planner.agent.host.kill();
    if (!planner.progress.outcome) throw new Error("The planner's work could not be saved.");
    await keepOtherFiles(planner);
    await clearWorktree(planner);
  } catch (error) {
    planner.save({}, `${planner.worktree.path} stays, as it could not be cleared away: ${messageOf(error)}`);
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
