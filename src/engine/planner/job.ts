import type { Environment } from '../../shell/environment.ts';
import type { DraftFolder, Order, Progress } from '../../store/drafts.ts';
import type { Session } from '../../tmux/session.ts';

/** One `klique plan new`, as the engine carries it out. */
export interface PlannerJob {
  folder: DraftFolder;
  order: Order;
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
