import type { Plan, Task as PlanTask } from '../../plan/model.ts';
import type { Session } from '../../tmux/session.ts';
import type { Result } from '../../workflow/events.ts';
import type { ActiveTask, Run } from '../../workflow/state.ts';
import type { Site } from '../site.ts';

/** One intent being carried out: the run and the task as they stood when it began, and its line to the engine. */
export interface Op extends Site {
  run: Run;
  task: ActiveTask;
  session: Session;
  source(): { plan: Plan; text: string };
  ensureTmux(): Promise<void>;
  otherRuns(): Run[];
  report(result: Result): void;
}

/** Tags every process of the task's agents and checks. */
export function markOf({ run, task }: Op): string {
  return `${run.id}/${task.key}`;
}

export function baseOfTask({ task }: Op): string {
  if (task.work.base === null) throw new Error(`Task ${task.key} has no base at the step ${task.work.step.kind}.`);
  return task.work.base;
}

export function planTaskOf({ task, source }: Op): PlanTask | undefined {
  return source().plan.tasks.find(({ address, title }) => address === task.address && title === task.title);
}
