import type { Plan, Task as PlanTask } from '../plan/model.ts';
import type { ActiveTask, AgentStep, Evidence, Run, Task } from '../workflow/state.ts';

/** A long text, cut to its useful part, and the file that holds all of it. */
export interface Excerpt {
  text: string;
  path: string;
  isWhole: boolean;
  /** For a diff: a line on each file that `text` does not show in full. */
  missing?: string[];
}

export interface RoundChange {
  files: string[];
  diff: Excerpt | null;
}

/** Everything that a brief is made from. The engine gathers it, so that making a brief reads nothing. */
export interface BriefInput {
  run: Run;
  task: ActiveTask;
  step: AgentStep;
  plan: Plan;
  planTask: PlanTask;
  /** `checkouts` are all those of the repository on this machine. */
  places: { worktree: string; checkouts: readonly string[]; repoName: string };
  planCopy: string;
  /** The documents that the plan points to: each as written, and where it can be read. */
  documents: { name: string; path: string }[];
  /** The repository's guide for contributors, from the worktree's root. */
  contributing: string | null;
  /** The tasks that this one builds on, the nearest first, and by key what is kept of the first few. */
  earlier: readonly Task[];
  evidence: ReadonlyMap<string, Evidence>;
  /** The run's history, which has whatever a brief has no room for. */
  historyPath: string;
  briefPath: string;
  reportPath: string;
  bin: string;
  /** For a reviewer: the task's change, and what changed since this reviewer last saw it. */
  diff: Excerpt | null;
  diffSince: Excerpt | null;
  /** For a reviewer: what each fix round changed, by its number. */
  roundChanges: ReadonlyMap<number, RoundChange>;
  /** The output of each failed check or hook, by the path of its log. */
  outputs: ReadonlyMap<string, Excerpt>;
  /** The repository's own template for this role. */
  template: string | null;
}
