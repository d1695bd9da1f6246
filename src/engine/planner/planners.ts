import { closeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { KliqueError, messageOf } from '../../errors.ts';
import type { Params } from '../../protocol/methods.ts';
import { DraftFolder, makeOutcome, type Outcome, type PlanRequest, planOf } from '../../store/drafts.ts';
import type { Home } from '../../store/home.ts';
import type { Environment } from '../../system/environment/environment.ts';
import { tryLock } from '../../system/lock.ts';
import { describePlannerQuestion } from '../../wording/planner.ts';
import { requireChoice } from '../../workflow/questions/answers.ts';
import { log } from '../log.ts';
import type { Environments } from '../loop/environments.ts';
import { openPlanner, type PlannerContext } from './context.ts';
import { notifyPerson, withAnswer } from './question.ts';
import { keepDraft, writePlan } from './rounds.ts';
import { clearWorktree, keepOtherFiles } from './worktree.ts';

const CLIENT_CHECK_MS = 500;

/** The plans being written. Each goes on from what its folder says, so a new engine takes up a dead one's. */
export class Planners {
  /** By id, those that have not ended. One that waits for an answer is only its folder. */
  private readonly live = new Map<string, { folder: DraftFolder; stop?: () => void }>();

  constructor(
    private readonly home: Home,
    private readonly environments: Environments,
  ) {}

  get isIdle(): boolean {
    return this.live.size === 0;
  }

  async start(): Promise<void> {
    for (const folder of DraftFolder.all(this.home)) {
      if (folder.read()?.progress.isOver !== false) continue;
      await this.environments.adopt(folder.key);
      this.run(folder);
    }
  }

  /** A client asks twice if its engine died before it answered, and that is safe. */
  async begin(id: string, order: PlanRequest, env: Environment): Promise<void> {
    const folder = new DraftFolder(this.home, id);
    if (folder.read()) return;
    await this.environments.set(folder.key, env);
    folder.write('order', order);
    this.run(folder);
  }

  async answer({ id, choice: typed, text: given, env }: Params<'answer'>): Promise<void> {
    const { folder, question } = this.asking(id);
    const text = given?.trim() || null;
    if (requireChoice(question, typed, text) === 'stop') return this.stop(folder.id);
    // A reboot takes the environment and leaves the question.
    if (!this.environments.get(folder.key)) {
      if (!env) throw new KliqueError('The planner has lost its environment.', 'Answer it with klique answer.', 1);
      await this.environments.set(folder.key, env);
    }
    // It may have been stopped during that wait.
    folder.write('progress', withAnswer(this.asking(id).progress, text));
    this.run(folder);
  }

  stop(id: string): void {
    const planner = this.live.get(id);
    planner?.stop?.();
    const stored = planner?.folder.read();
    if (!planner || !stored?.progress.question) return;
    planner.folder.write('progress', { ...stored.progress, question: null, isStopped: true });
    this.run(planner.folder);
  }

  private asking(id: string) {
    for (const { folder } of this.live.values()) {
      const { order, progress } = folder.read() ?? {};
      if (order && progress?.question?.id === id)
        return { folder, progress, question: describePlannerQuestion(planOf(order), progress.question) };
    }
    throw new KliqueError(`Question ${id} is not open.`, 'klique status lists the open questions.');
  }

  private run(folder: DraftFolder): void {
    const wanted = new AbortController();
    const planner = openPlanner(folder, this.environments, wanted.signal);
    if (!planner) return;
    const stop = () => {
      planner.save({ isStopped: true });
      wanted.abort();
    };
    if (planner.progress.question) {
      this.live.set(folder.id, { folder });
      return;
    }
    this.live.set(folder.id, { folder, stop });
    if (planner.progress.isStopped) wanted.abort();
    void abortWithClient(planner, wanted);
    void this.carryOut(planner)
      .catch((error) => log('Writing a plan', error))
      .finally(() => {
        wanted.abort();
        if (planner.progress.question) this.live.set(folder.id, { folder });
        else this.live.delete(folder.id);
      });
  }

  private async carryOut(planner: PlannerContext): Promise<void> {
    const { key } = planner.folder;
    try {
      const hasEnvironment = this.environments.get(key) !== undefined;
      if (!planner.progress.outcome)
        planner.save({ outcome: await outcomeOfWork(planner, hasEnvironment), asking: null });
    } finally {
      if (!planner.progress.question) {
        await clearAway(planner);
        await this.environments.release(key);
        await announceEnding(planner);
        planner.save({ isOver: true });
      }
    }
  }
}

async function outcomeOfWork(planner: PlannerContext, hasEnvironment: boolean): Promise<Outcome | null> {
  try {
    planner.worktree.abort.throwIfAborted();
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

/** Whoever follows the planner sees the ending there. */
async function announceEnding(planner: PlannerContext): Promise<void> {
  const { outcome, isDetached, isStopped } = planner.progress;
  if (!outcome || !isDetached || isStopped || (await hasClient(planner.folder))) return;
  const how = outcome.plan ? `has finished ${outcome.plan}` : `of ${planOf(planner.order)} gave up`;
  const text = `The planner ${how}. To see the result: klique plan follow ${planner.folder.id}`;
  notifyPerson(planner, { event: 'finished', text, variables: {} });
}

async function abortWithClient(planner: PlannerContext, wanted: AbortController): Promise<void> {
  for (; !wanted.signal.aborted && !planner.progress.isDetached; await sleep(CLIENT_CHECK_MS)) {
    if (!(await hasClient(planner.folder)) && !planner.progress.isDetached) wanted.abort();
  }
}

async function hasClient({ clientLock }: DraftFolder): Promise<boolean> {
  const lock = await tryLock(clientLock).catch(() => null);
  if (lock !== null) closeSync(lock);
  return lock === null;
}
