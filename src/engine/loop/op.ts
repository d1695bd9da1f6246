/** An op is one carrying-out of a step or a job. A function takes the narrowest of these types that serves it. */

import { basename } from 'node:path';
import { extraPlanTask } from '../../briefs/extra-task.ts';
import type { Task as PlanTask } from '../../plan/model.ts';
import type { PlanFile } from '../../project/plans/load.ts';
import type { Home } from '../../store/home.ts';
import type { Agent } from '../../supervise/agent.ts';
import type { Sandbox } from '../../system/sandbox/sandbox.ts';
import type { Action, Result } from '../../workflow/events.ts';
import { termsInForce } from '../../workflow/state/sandbox.ts';
import type { ActiveTask, Delivery, Run } from '../../workflow/state.ts';
import type { Worktree } from '../../worktree/worktree.ts';
import type { Worker } from '../shared-git/record.ts';
import type { RepositoryWatch } from '../shared-git/watch.ts';
import type { DiskWatch } from './disk-watch.ts';

/** The run as it stood when the op began. */
export interface RunFacts {
  home: Home;
  /** The plan's path, by which the state knows the run. */
  plan: string;
  run: Run;
  delivery: Delivery;
  /** Null for a job, which works on the delivery as a whole. */
  task: ActiveTask | null;
  /** The task's key, or the like for the delivery. It names their folder and their tmux session. */
  key: string;
  source(): PlanFile;
  otherRuns(): Run[];
}

/** Enough to read and move the run's branches, and to say so in its history. */
export interface RunWorktree extends RunFacts {
  worktree: Worktree;
  note(text: string): void;
  warn(text: string): void;
}

/** Enough to start and end the project's code too. */
export interface Op extends RunWorktree {
  agent: Agent;
  /** The reviewer that reads beside the task's agent. Its processes carry the same tag. */
  second: Agent;
  repository: RepositoryWatch;
  tell(action: Action): void;
}

export type TaskWorktree = RunWorktree & { task: ActiveTask };
export type TaskOp = Op & { task: ActiveTask };

/** The step of an agent has no one result. It reports for as long as it lasts. */
export interface AgentOp extends TaskOp {
  disk: DiskWatch;
  report(result: Result): void;
}

export function lockPathOf(home: Home, runId: string, worktree: string): string {
  return home.run(runId, `${basename(worktree)}.lock`);
}

/** The folder of one op. `name` is its kind, or its agent's role. */
export function opFolderOf(home: Home, runId: string, key: string, op: number, name: string): string {
  return home.run(runId, key, `${String(op).padStart(3, '0')}-${name}`);
}

/** Where one of a run's worktrees is, and which branch it has. */
export function placeInRun({ id }: Run, path: string, branch: string) {
  return { path, branch, owner: id, setupPin: `${id}/setup-${basename(path)}` };
}

/** A run's folder is for its agents to read, but for the copy of the person's config. */
export function sandboxOf(home: Home, { id, settings, flags }: Run): Sandbox | null {
  return home.sandbox(termsInForce(settings.sandbox, flags.sandbox), home.run(id, 'in-force'));
}

/** The branch of a worktree that is made for one round of checks. */
export function freshCheckBranch({ run }: RunFacts): string {
  return `klique/trial-${run.id}`;
}

/** Tags every process of its agents and checks, and names the ref that keeps its last checked tree. */
export function taskTag({ run, key }: Pick<RunFacts, 'run' | 'key'>): string {
  return `${run.id}/${key}`;
}

/** From now until `endWatch`, what changes in the repository's settings and refs may be the doing of project code. */
export function beginWatch({ repository, worktree, run, key }: Op, kind: Worker['kind'] = 'work'): Promise<void> {
  return repository.enter(worktree.checkout, { run: run.id, key, worktree: worktree.path, kind });
}

export function endWatch({ repository, worktree, run, key }: Op): Promise<void> {
  return repository.leave(worktree.checkout, { run: run.id, key });
}

/** Set-up may install hooks, also while another task's agent is at work. */
export async function whileSettingUp(op: Op, act: () => Promise<void>): Promise<void> {
  await beginWatch(op, op.worktree.branch === freshCheckBranch(op) ? 'trial' : 'setup');
  await act().finally(() => endWatch(op));
}

/** Looks at what the worktrees share, and ends the op if the person has to be asked about that first. */
export async function requireAgreed({ repository, worktree, task, plan }: Op): Promise<void> {
  await repository.look(worktree.checkout);
  if (!task) await repository.readAddresses(worktree.checkout, plan);
  worktree.abort.throwIfAborted();
}

export function baseOfTask({ task }: TaskWorktree): string {
  if (task.work.base === null) throw new Error(`Task ${task.key} has no base at the step ${task.work.step.kind}.`);
  return task.work.base;
}

export function planTaskOf({ run, task, source }: TaskWorktree): PlanTask | undefined {
  const { plan } = source();
  if (task.extra) return extraPlanTask(run, task, plan);
  return plan.tasks.find(({ address, title }) => address === task.address && title === task.title);
}

/** The task's title and text, if they are the person's word. Neither an issue nor a commit message excuses an alert. */
export function agreedTextOf(op: TaskWorktree): string {
  const isOthers = (op.run.asked?.issue && !op.task.extra) || op.run.review?.purpose === 'commits';
  return isOthers ? '' : `${op.task.title}\n\n${planTaskOf(op)?.text ?? ''}`;
}
