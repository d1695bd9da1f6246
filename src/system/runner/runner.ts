import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { KliqueError } from '../../errors.ts';
import { duration, indent } from '../../text/words.ts';
import type { Environment } from '../environment/environment.ts';
import { worktreeEnvironment } from '../environment/worktree-environment.ts';
import { isWithin } from '../paths.ts';
import { endProcesses } from '../processes/end.ts';
import { failureExcerpt } from './failure-excerpt.ts';
import { type Launched, type LauncherHost, startLauncher } from './launcher.ts';
import { type CommandOptions, type CommandResult, runCommand, runLocked } from './process-group.ts';

export interface RunnerSettings {
  /** The person's checkout. */
  repo: string;
  /** The worktree. */
  path: string;
  env: Environment;
  /** For the logs and other files of this piece of work. */
  folder: string;
  timeoutMs: number;
  /** Fires when the work is no longer wanted. */
  abort: AbortSignal;
}

export interface Finished extends CommandResult {
  passed: boolean;
  /** Says how it ended, as in "exit status 1". */
  ending: string;
  log: string;
}

/** A project's code starts here: agents, checks, set-up, and the git commands that run its commit or push hooks. */
export class Runner {
  constructor(readonly settings: RunnerSettings) {}

  /** In the worktree, no path of the environment leads into the checkout. */
  environmentIn(cwd: string): Environment {
    const { env, repo, path } = this.settings;
    return isWithin(cwd, path) ? worktreeEnvironment(env, repo, path) : env;
  }

  /** Runs a check, a set-up command or a tracker's program. It ends with the engine. */
  runShell(command: string, logName: string, variables: Environment, cwd = this.settings.path): Promise<Finished> {
    return this.logged(cwd, logName, variables, (options) => runCommand(command, options));
  }

  /** Runs git or a hook, which is not safe to cut short. It outlives a dead engine, and holds the lock until it ends. */
  runLocked(argv: readonly string[], cwd: string, lock: number, logName: string): Promise<Finished> {
    return this.logged(cwd, logName, { GIT_TERMINAL_PROMPT: '0' }, (options) => runLocked(argv, lock, options));
  }

  /** Starts an agent in the worktree, through a launcher that `host` runs. It outlives the engine. */
  launch(program: Launched, env: Environment, host: LauncherHost): Promise<void> {
    return startLauncher(program, this.settings.path, env, host);
  }

  /** Ends the processes that carry this tag, and those under `root`. */
  endAll(tag: string, root: number | null = null): Promise<void> {
    return endProcesses(tag, root, this.settings.path);
  }

  /** The path for a file in this piece of work's folder, which it makes. */
  file(name: string): string {
    mkdirSync(this.settings.folder, { recursive: true, mode: 0o700 });
    return join(this.settings.folder, name);
  }

  private async logged(
    cwd: string,
    logName: string,
    variables: Environment,
    start: (options: CommandOptions) => Promise<CommandResult>,
  ): Promise<Finished> {
    const { timeoutMs, abort } = this.settings;
    const [env, log] = [{ ...this.environmentIn(cwd), ...variables }, this.file(logName)];
    const { code, timedOut } = await start({ cwd, env, logPath: log, timeoutMs, abort });
    const ending = timedOut ? `timed out after ${duration(timeoutMs)}` : `exit status ${code}`;
    return { code, timedOut, passed: code === 0 && !timedOut, ending, log };
  }
}

export class CommandFailed extends KliqueError {
  constructor(
    readonly what: string,
    { ending, log }: Finished,
  ) {
    super(`${what} failed (${ending}):`, `${indent(tailOf(log), '    ')}\nLog: ${log}`.replace(/^\n/, ''), 1);
  }
}

export function requireSuccess(what: string, result: Finished): void {
  if (!result.passed) throw new CommandFailed(what, result);
}

/** What failed, by a command's log, short enough for the state and for a question. */
export function tailOf(logPath: string): string {
  return failureExcerpt(logPath, 2000, 20).text;
}
