import type { DraftFolder, PlanRequest, Progress } from '../../store/drafts.ts';
import type { Agent } from '../../supervise/agent.ts';
import type { WorktreeSpec } from '../../worktree/worktree.ts';

/** One `klique plan new`, as the engine carries it out. */
export interface PlannerContext {
  folder: DraftFolder;
  order: PlanRequest;
  /** As it is stored now. */
  readonly progress: Progress;
  /** Its `abort` fires when the client no longer waits. */
  worktree: WorktreeSpec;
  agent: Agent;
  /** Stores the changes, and with them any lines for the person. */
  save(changes: Partial<Progress>, ...news: string[]): void;
}
