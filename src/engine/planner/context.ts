import type { DraftFolder, PlanRequest, Progress } from '../../store/drafts.ts';
import { Agent } from '../../supervise/agent.ts';
import { LaunchLog } from '../../supervise/launch-log.ts';
import { basicEnvironment } from '../../system/environment/environment.ts';
import { Runner } from '../../system/runner/runner.ts';
import { Session } from '../../system/tmux/session.ts';
import type { WorktreeSpec } from '../../worktree/worktree.ts';
import type { Environments } from '../loop/environments.ts';

/** One `klique plan new` or `plan revise`, as the engine carries it out. */
export interface PlannerContext {
  folder: DraftFolder;
  order: PlanRequest;
  /** As it is stored now. */
  readonly progress: Progress;
  /** Its `abort` fires when the planner is stopped. */
  worktree: WorktreeSpec;
  agent: Agent;
  /** Stores the changes, and with them any lines for the person. */
  save(changes: Partial<Progress>, ...news: string[]): void;
}

/** Gives null if the folder cannot be read. */
export function openPlanner(
  folder: DraftFolder,
  environments: Environments,
  abort: AbortSignal,
): PlannerContext | null {
  const stored = folder.read();
  if (!stored) return null;
  const { repo, timeoutMs } = stored.order;
  const save: PlannerContext['save'] = (changes, ...news) => {
    stored.progress = { ...stored.progress, ...changes, news: [...stored.progress.news, ...news] };
    folder.write('progress', stored.progress);
  };
  const worktree: WorktreeSpec = {
    repo,
    path: folder.worktreeFor(stored.order),
    folder: folder.path(),
    timeoutMs,
    abort,
    sandbox: folder.home.sandbox(stored.order.sandbox),
    // It is on no branch and is never set up, so it has no refs.
    branch: '',
    owner: folder.id,
    setupPin: '',
    env: environments.get(folder.key) ?? basicEnvironment(),
    note: (text) => save({}, text),
  };
  const agent = new Agent({
    host: new Session(environments.tmux, folder.key),
    runner: new Runner(worktree),
    folder: folder.path(),
    tag: folder.key,
    bin: folder.home.bin,
    log: new LaunchLog(folder.path()),
    readyHost: () => environments.ensureInTmux(),
  });
  return {
    folder,
    order: stored.order,
    get progress() {
      return stored.progress;
    },
    worktree,
    agent,
    save,
  };
}
