import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { KliqueError } from '../../errors.ts';
import { Git } from '../../git/git.ts';
import type { Plan, Task as PlanTask } from '../../plan/model.ts';
import type { Environment } from '../../shell/environment.ts';
import { readEnds } from '../../shell/files.ts';
import type { JobOptions, JobResult } from '../../shell/job.ts';
import type { Home } from '../../store/layout.ts';
import { plainOutput } from '../../text/printable.ts';
import { clip, duration, indent, lastLines } from '../../text/words.ts';
import type { Session } from '../../tmux/session.ts';
import type { Result } from '../../workflow/events.ts';
import type { ActiveTask, Run } from '../../workflow/state.ts';

/** One intent being carried out: the run and the task as they stood when it began, and its line to the engine. */
export interface Op {
  home: Home;
  run: Run;
  task: ActiveTask;
  branch: string;
  env: Environment;
  session: Session;
  /** For its briefs, logs and output. */
  folder: string;
  /** The descriptor of the worktree's lock. */
  lock: number;
  /** Fires when the workflow no longer wants this op. */
  abort: AbortSignal;
  source(): { plan: Plan; text: string };
  ensureTmux(): Promise<void>;
  report(result: Result): void;
  note(text: string): void;
}

export function worktreeGit({ task, env }: Op): Git {
  return new Git(task.work.worktree, env);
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

export function fileOf({ folder }: Op, name: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return join(folder, name);
}

export function jobOptions(op: Op, cwd: string, logName: string): JobOptions {
  const timeoutMs = op.run.settings.command_timeout_seconds * 1000;
  return { cwd, env: op.env, logPath: fileOf(op, logName), timeoutMs, abort: op.abort };
}

export function endingOf({ code, timedOut }: JobResult, { timeoutMs }: JobOptions): string {
  return timedOut ? `timed out after ${duration(timeoutMs)}` : `exit status ${code}`;
}

/** The end of a log, short enough for the state and for a question. */
export function tailOf(logPath: string): string {
  const lines = lastLines(plainOutput(readEnds(logPath, 0, 8000)), 15).split('\n');
  return lines.map((line) => clip(line, 200)).join('\n');
}

export function requireSuccess(what: string, result: JobResult, options: JobOptions): void {
  if (result.code === 0 && !result.timedOut) return;
  const output = `${indent(tailOf(options.logPath), '    ')}\nLog: ${options.logPath}`.replace(/^\n/, '');
  throw new KliqueError(`${what} failed (${endingOf(result, options)}):`, output, 1);
}
