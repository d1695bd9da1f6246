import type { Plan, ReadOptions, Task } from '../../plan/model.ts';
import type { Runner } from '../../system/runner/runner.ts';

/**
 * A plan format that keeps progress in its own files. It alone says what is done and what is next.
 * To add one, write a folder like local-markdown/ and list it in trackers.ts.
 */
export interface Tracker {
  /** The name that `Plan.format` has for it. */
  format: string;
  /** The plan with its tasks in the order in which they are to be built, and `done` on those that are closed. */
  read(source: Source): Plan;
  /** Each returns the files that it owns for this task, or none when the worktree lacks them. Safe to do twice. */
  markStarted(marking: Marking): Promise<string[]>;
  markDone(marking: Marking): Promise<string[]>;
}

/** A tracker whose plans name no format, and are known by their shape. It reads any other text as null. */
export interface RecordTracker extends Omit<Tracker, 'read'> {
  read(source: Source): Plan | null;
}

/** Paths are relative to the repository's root. Nothing outside it can be read. */
export interface Files {
  read(path: string): string | null;
  /** The names of the files in a folder. */
  list(folder: string): string[];
}

export interface Source {
  /** The plan's path. */
  name: string;
  text: string;
  files: Files;
  options: ReadOptions;
}

/** A task to mark in a worktree. The plan and the task are as they were read from the person's checkout. */
export interface Marking {
  worktree: string;
  /** The plan's path in the worktree. */
  name: string;
  plan: Plan;
  task: Task;
  /** Every other task of the plan is done. */
  isLast: boolean;
  /** Starts the program of a tracker that has one. */
  runner: Runner;
}
