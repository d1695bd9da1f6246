import { KliqueError } from '../../errors.ts';
import type { Environment } from '../environment/environment.ts';
import { type ExecResult, exec } from '../exec.ts';
import { HOLD_LOCK } from '../runner.ts';
import type { ResidentShell } from './shell.ts';

/** Messages pass to and from git as UTF-8. In any other encoding a task's title would not match its trailer. */
export const IN_UTF8 = ['-c', 'i18n.commitEncoding=UTF-8', '-c', 'i18n.logOutputEncoding=UTF-8'];

export interface GitOptions {
  input?: string;
  /** `latin1` carries file names and contents through unchanged, whatever their encoding. */
  encoding?: BufferEncoding;
}

/** A lock's descriptor, and a shell that holds the same lock, where there is one. */
export interface Hold {
  lock: number;
  shell?: ResidentShell;
}

/** git, bound to a folder and an environment. Each argument reaches it as it is. */
export class Git {
  constructor(
    readonly folder: string,
    readonly env: Environment,
    private readonly hold?: Hold,
  ) {}

  at(folder: string): Git {
    return new Git(folder, this.env, this.hold);
  }

  with(env: Environment): Git {
    return new Git(this.folder, { ...this.env, ...env }, this.hold);
  }

  /** A git whose commands each hold this lock until they end, even if the engine dies first. */
  holding(hold: Hold): Git {
    return new Git(this.folder, this.env, hold);
  }

  /** Runs git and leaves its exit status to the caller. */
  attempt(args: readonly string[], options: GitOptions = {}): Promise<ExecResult> {
    // Without optional locks, a look at a worktree never gets in the way of an agent's own git.
    const env = { ...this.env, LC_ALL: 'C', GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0' };
    const argv = [...IN_UTF8, '-C', this.folder, ...args];
    if (!this.hold) return exec('git', argv, { env, ...options });
    const { lock, shell } = this.hold;
    if (!shell || options.input !== undefined)
      return exec('/bin/sh', ['-c', HOLD_LOCK, 'sh', 'git', ...argv], { env, descriptor: lock, ...options });
    const variables = Object.fromEntries(Object.entries(env).filter(([name, value]) => shell.env[name] !== value));
    return shell.run('git', argv, { variables, encoding: options.encoding });
  }

  /** Its output, less the last line end. */
  async run(args: readonly string[], options?: GitOptions): Promise<string> {
    const result = await this.attempt(args, options);
    if (result.code !== 0) throw gitFailure(args, this.folder, result.stderr);
    return result.stdout.replace(/\n$/, '');
  }

  /** For output that is separated by NUL. */
  async list(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return (await this.run(args, options)).split('\0').filter(Boolean);
  }

  /** Its output, or null when git says no. */
  async ask(args: readonly string[]): Promise<string | null> {
    const { code, stdout } = await this.attempt(args);
    return code === 0 ? stdout.replace(/\n$/, '') : null;
  }

  resolve(revision: string): Promise<string | null> {
    return this.ask(['rev-parse', '--verify', '--quiet', '--end-of-options', revision]);
  }

  async isAncestor(older: string, newer: string): Promise<boolean> {
    return older === newer || (await this.ask(['merge-base', '--is-ancestor', older, newer])) !== null;
  }
}

export function gitFailure(args: readonly string[], folder: string, output: string): KliqueError {
  const verb = args.find((arg) => /^[a-z][a-z-]*$/.test(arg));
  return new KliqueError(`git ${verb} failed in ${folder}:`, output.trim(), 1);
}
