import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { duration } from '../../text/words.ts';
import type { Environment } from '../environment/environment.ts';
import { worktreeEnvironment } from '../environment/worktree-environment.ts';
import { readEnds } from '../files.ts';
import { isWithin } from '../paths.ts';
import { endProcesses } from '../processes/end.ts';
import { despiteFailedMounts } from '../sandbox/bubblewrap.ts';
import { hintsFor } from '../sandbox/hints.ts';
import type { Command, Needs, Sandbox } from '../sandbox/sandbox.ts';
import { withoutLogins } from '../sandbox/variables.ts';
import { wrap } from '../sandbox/wrap.ts';
import { failureExcerpt } from './failure-excerpt.ts';
import { type Launched, type LauncherHost, launch } from './launcher.ts';
import { type CommandOptions, type CommandResult, type Finished, runCommand, runLocked } from './process-group.ts';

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
  /** Null when project code runs as the person. */
  sandbox: Sandbox | null;
}

interface Options extends Needs {
  /** By default, the worktree. */
  cwd?: string;
  variables?: Environment;
}

export type AgentCommand = Omit<Launched, 'cwd'> & { needs: Needs };

type Start = (argv: readonly string[], options: CommandOptions) => Promise<CommandResult>;

const NO_PROMPT = { GIT_TERMINAL_PROMPT: '0' };
const HINTED_BYTES = 20_000;

/** A project's code starts here, in the sandbox if there is one: agents, checks, set-up and hooks. */
export class Runner {
  constructor(readonly settings: RunnerSettings) {}

  /** In the worktree, no path of the environment leads into the checkout. */
  environmentIn(cwd: string): Environment {
    const { env, repo, path, sandbox } = this.settings;
    const given = sandbox ? withoutLogins(env, sandbox.variables) : env;
    return isWithin(cwd, path) ? worktreeEnvironment(given, repo, path) : given;
  }

  /** Runs a check, a set-up command or a tracker's program. It ends with the engine. */
  runShell(
    command: string,
    logName: string,
    { cwd = this.settings.path, variables, ...needs }: Options,
  ): Promise<Finished> {
    const env = { ...this.environmentIn(cwd), ...variables };
    return this.confined({ argv: ['/bin/sh', '-c', command], cwd, env }, needs, logName, runCommand);
  }

  /** Runs a hook, which is not safe to cut short. It outlives a dead engine, and holds the lock until it ends. */
  runHook(argv: readonly string[], lock: number, logName: string, options: Options = {}): Promise<Finished> {
    const { cwd = this.settings.path, variables, ...needs } = options;
    const env = { ...this.environmentIn(cwd), ...NO_PROMPT, ...variables };
    return this.confined({ argv, cwd, env }, needs, logName, (words, limits) => runLocked(words, lock, limits));
  }

  /** The same for git, which is never in the sandbox. Beside one, it runs no hook and finds no program in the worktree. */
  runGit(
    argv: readonly string[],
    cwd: string,
    lock: number,
    logName: string,
    variables?: Environment,
  ): Promise<Finished> {
    const env = {
      ...(this.settings.sandbox ? this.settings.env : this.environmentIn(cwd)),
      ...NO_PROMPT,
      ...variables,
    };
    return this.logged({ argv, cwd, env }, logName, (words, limits) => runLocked(words, lock, limits));
  }

  /** Starts the agent that `prepare` gives in the worktree, through a launcher that `host` runs. It outlives the engine. */
  launch(folder: string, isHeadless: boolean, host: LauncherHost, prepare: () => Promise<AgentCommand>): Promise<void> {
    const { path: cwd, sandbox, repo, env: own } = this.settings;
    // Another agent can see the attempt's folder, and a read-only mount does not keep it from writing to a FIFO.
    const fifo = sandbox
      ? join(sandbox.home.unseen, `environment-${randomBytes(8).toString('hex')}`)
      : join(folder, 'environment');
    return launch({ folder, isHeadless, fifo }, host, async () => {
      const { argv, env, stdin, needs } = await prepare();
      if (!sandbox) return { argv, cwd, env, stdin };
      const place = { repo, env: own, folder: join(folder, 'sandbox'), hasTerminal: !isHeadless, stdin };
      return { ...wrap(sandbox, { argv, cwd, env }, { ...needs, isAgent: true }, place), stdin: null };
    });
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

  private async confined(command: Command, needs: Needs, logName: string, start: Start): Promise<Finished> {
    const { sandbox, repo, env } = this.settings;
    if (!sandbox) return this.logged(command, logName, start);
    const folder = this.file(`${logName}.sandbox`);
    try {
      const result = await despiteFailedMounts(
        () => this.logged(wrap(sandbox, command, needs, { repo, env, folder }), logName, start),
        ({ passed, log }) => (passed ? '' : readEnds(log, 4096, 0)),
      );
      if (result.passed) return result;
      const seesCheckout = needs.read?.includes(repo) ?? false;
      const { text } = failureExcerpt(result.log, HINTED_BYTES);
      const hints = hintsFor(text, { repo, worktree: command.cwd, network: sandbox.network, seesCheckout });
      // In the log they reach whoever is told of the failure: the person, the implementer and the summary.
      if (hints.length > 0) appendFileSync(result.log, `\n${hints.join('\n')}\n`);
      return result;
    } finally {
      // A temporary folder may hold what its own user cannot remove, such as Go's modules.
      await rm(folder, { recursive: true, force: true }).catch(() => {});
    }
  }

  private async logged({ argv, cwd, env }: Command, logName: string, start: Start): Promise<Finished> {
    const { timeoutMs, abort } = this.settings;
    const log = this.file(logName);
    const { code, timedOut } = await start(argv, { cwd, env, logPath: log, timeoutMs, abort });
    const ending = timedOut ? `timed out after ${duration(timeoutMs)}` : `exit status ${code}`;
    return { code, timedOut, passed: code === 0 && !timedOut, ending, log };
  }
}
