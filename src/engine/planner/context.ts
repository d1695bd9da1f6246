import type { DraftFolder, PlanRequest, Progress } from '../../store/drafts.ts';
import type { Environment } from '../../system/environment/environment.ts';
import type { Session } from '../../system/tmux/session.ts';

/** One `klique plan new`, as the engine carries it out. */
export interface PlannerContext {
  folder: DraftFolder;
  order: PlanRequest;
  /** As it is stored now. */
  readonly progress: Progress;
  worktree: string;
  env: Environment;
  session: Session;
  /** Fires when the client no longer waits. */
  abort: AbortSignal;
  ensureTmux(): Promise<void>;
  /** Stores the changes, and with them any lines for the person. */
  save(changes: Partial<Progress>, ...news: string[]): void;
}
