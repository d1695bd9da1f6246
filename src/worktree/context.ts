import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { KliqueError } from '../errors.ts';
import type { Home } from '../store/home.ts';
import type { Environment } from '../system/environment/environment.ts';
import { worktreeEnvironment } from '../system/environment/worktree-environment.ts';
import { readEnds } from '../system/files.ts';
import { Git, type Hold, IN_UTF8 } from '../system/git/git.ts';
import { tryLock } from '../system/lock.ts';
import { isWithin } from '../system/paths.ts';
import { type CommandOptions, type CommandResult, runLocked } from '../system/runner.ts';
import { plainOutput } from '../text/printable.ts';
import { clip, duration, indent, lastLines } from '../text/words.ts';

/** A worktree that the engine holds the lock of and works in: a task's, or an ad-hoc instance's. */
export interface WorktreeContext extends Hold {
  home: Home;
  /** The person's checkout. */
  repo: string;
  worktree: string;
  branch: string;
  env: Environment;
  /** For the briefs, logs and output of this piece of work. */
  folder: string;
  timeoutMs: number;
  /** Fires when the work is no longer wanted. */
  abort: AbortSignal;
  note(text: string): void;
}

export function checkoutGit({ repo, env, lock, shell }: WorktreeContext): Git {
  return new Git(repo, env).holding({ lock, shell });
}

export function worktreeGit(site: WorktreeContext): Git {
  return new Git(site.worktree, site.env, site.shell && site);
}

export function fileOf({ folder }: WorktreeContext, name: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return join(folder, name);
}

/** In the site's worktree, a job's environment no longer leads into the checkout. */
export function commandOptions(site: WorktreeContext, cwd: string, logName: string): CommandOptions {
  const env = isWithin(cwd, site.worktree) ? worktreeEnvironment(site.env, site.repo, site.worktree) : site.env;
  return { cwd, env, logPath: fileOf(site, logName), timeoutMs: site.timeoutMs, abort: site.abort };
}

/** For a git command that may run hooks or reach a remote. It has a log and a time limit, and never prompts. */
export async function runLoggedGit(site: WorktreeContext, git: Git, args: string[], what: string): Promise<void> {
  const job = commandOptions(site, git.folder, 'git.log');
  const options = { ...job, env: { ...job.env, GIT_TERMINAL_PROMPT: '0' } };
  requireSuccess(what, await runLocked(['git', ...IN_UTF8, ...args], site.lock, options), options);
}

export function hasSucceeded({ code, timedOut }: CommandResult): boolean {
  return code === 0 && !timedOut;
}

export function endingOf({ code, timedOut }: CommandResult, { timeoutMs }: CommandOptions): string {
  return timedOut ? `timed out after ${duration(timeoutMs)}` : `exit status ${code}`;
}

/** The end of a log, short enough for the state and for a question. */
export function tailOf(logPath: string): string {
  const lines = lastLines(plainOutput(readEnds(logPath, 0, 8000)), 15).split('\n');
  return lines.map((line) => clip(line, 200)).join('\n');
}

export function requireSuccess(what: string, result: CommandResult, options: CommandOptions): void {
  if (hasSucceeded(result)) return;
  const output = `${indent(tailOf(options.logPath), '    ')}\nLog: ${options.logPath}`.replace(/^\n/, '');
  throw new KliqueError(`${what} failed (${endingOf(result, options)}):`, output, 1);
}

/** Only a git command that outlived the last engine can be holding it, as a commit does in a slow hook. */
export async function takeLock(path: string, limitMs: number, abort: AbortSignal, note: (text: string) => void) {
  const deadline = performance.now() + limitMs;
  for (let tries = 0; tries === 0 || performance.now() < deadline; tries++) {
    const lock = await tryLock(path);
    if (lock !== null) return lock;
    if (tries === 0) note(`Waiting up to ${duration(limitMs)} for a git command from before the engine restarted.`);
    await sleep(100, null, { signal: abort });
  }
  const cure = `A hook may be hanging. End the process that holds ${path}, then retry.`;
  throw new KliqueError(`A git command has held the worktree for over ${duration(limitMs)}.`, cure, 1);
}
