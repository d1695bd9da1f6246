import { basename } from 'node:path';
import { extraPlanTask } from '../../briefs/extra-task.ts';
import type { Task as PlanTask } from '../../plan/model.ts';
import type { PlanFile } from '../../project/plans/load.ts';
import type { Home } from '../../store/home.ts';
import type { Host } from '../../system/tmux/session.ts';
import { labelOf } from '../../workflow/delivery/deliveries.ts';
import type { Action, Result } from '../../workflow/events.ts';
import type { ActiveTask, Delivery, Run } from '../../workflow/state.ts';
import { checkoutGit, type WorktreeContext } from '../../worktree/context.ts';
import type { WorktreeLease } from '../../worktree/lease.ts';
import type { Worker } from '../shared-git/record.ts';
import type { RepositoryWatch } from '../shared-git/watch.ts';
import type { DiskWatch } from './disk-watch.ts';

/** One intent being carried out: the run as it stood when it began, and its line to the engine. */
export interface Op extends WorktreeContext {
  run: Run;
  delivery: Delivery;
  /** Null for a job, which works on the delivery as a whole. */
  task: ActiveTask | null;
  /** The task's key, or the like for the delivery. It names their folder and their session. */
  key: string;
  session: Host;
  lease: WorktreeLease;
  disk: DiskWatch;
  repository: RepositoryWatch;
  /** Looks at what the worktrees share, and ends the op if the person has to be asked about that first. */
  requireAgreed(): Promise<void>;
  source(): PlanFile;
  ensureTmux(): Promise<void>;
  otherRuns(): Run[];
  report(result: Result): void;
  tell(action: Action): void;
}

export interface TaskOp extends Op {
  task: ActiveTask;
}

export function lockPathOf(home: Home, run: Run, worktree: string): string {
  return home.run(run.id, `${basename(worktree)}.lock`);
}

/** The branch of a worktree that is made for one round of checks. */
export function trialBranchOf({ run }: Op): string {
  return `klique/trial-${run.id}`;
}

/** Tags every process of its agents and checks. */
export function taskTag({ run, key }: Op): string {
  return `${run.id}/${key}`;
}

/** From now until `endWatch`, what changes in the repository's settings and refs may be the doing of project code. */
export function beginWatch(op: Op, kind: Worker['kind'] = 'work'): Promise<void> {
  return op.repository.enter(checkoutGit(op), { run: op.run.id, key: op.key, worktree: op.worktree, kind });
}

export function endWatch(op: Op): Promise<void> {
  return op.repository.leave(checkoutGit(op), { run: op.run.id, key: op.key });
}

/** Set-up may install hooks, also while another task's agent is at work. */
export async function whileSettingUp(op: Op, act: () => Promise<void>): Promise<void> {
  await beginWatch(op, op.branch === trialBranchOf(op) ? 'trial' : 'setup');
  await act().finally(() => endWatch(op));
}

/** What a line of the history about it starts with. */
export function subjectOf({ task, delivery }: Op): string {
  return task ? `Task ${task.address}` : labelOf(delivery);
}

export function baseOfTask({ task }: TaskOp): string {
  if (task.work.base === null) throw new Error(`Task ${task.key} has no base at the step ${task.work.step.kind}.`);
  return task.work.base;
}

export function planTaskOf({ run, task, source }: TaskOp): PlanTask | undefined {
  const { plan } = source();
  if (task.extra) return extraPlanTask(run, task, plan);
  return plan.tasks.find(({ address, title }) => address === task.address && title === task.title);
}
