import type { Plan } from '../../plan/model.ts';
import type { Delivery, Evidence, Run, Task } from '../../workflow/state.ts';

export interface BodyInput {
  run: Run;
  delivery: Delivery;
  plan: Plan;
  /** The branch has the plan's file, so a reader can open it. */
  isPlanCommitted: boolean;
  evidence(task: Task): Evidence;
  /** The commands that pass on the last commit. */
  verified: readonly string[];
  /** The person's home folder and klique's, whose paths are nothing to a reader. */
  privateFolders: readonly string[];
}

/** One of the delivery's tasks, with what is kept of its work. */
export interface Built extends Evidence {
  task: Task;
}
