import { KliqueError } from '../errors.ts';
import type { Environment } from '../shell/environment.ts';
import { type ExecResult, exec } from '../shell/exec.ts';
import { HOLD_LOCK } from '../shell/job.ts';

export interface GitOptions {
  input?: string;
  /** `latin1` carries file names and contents through unchanged, whatever their encoding. */
  encoding?: BufferEncoding;
}

/** git, bound to a folder and an environment. Arguments are never read by a shell. */
export class Git {
  constructor(
    readonly folder: string,
    readonly env: Environment,
    private readonly lock?: number,
  ) {}

  at(folder: string): Git {
    return new Git(folder, this.env, this.lock);
  }

  with(env: Environment): Git {
    return new Git(this.folder, { ...this.env, ...env }, this.lock);
  }

  /** A git whose commands each hold this lock until they end, even if the engine dies first. */
  holding(lock: number): Git {
    return new Git(this.folder, this.env, lock);
  }

  /** Runs git and leaves its exit status to the caller. */
  attempt(args: readonly string[], options: GitOptions = {}): Promise<ExecResult> {
    // Without optional locks, a look at a worktree never gets in the way of an agent's own git.
    const env = { ...this.env, LC_ALL: 'C', GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0' };
    const argv = ['-C', this.folder, ...args];
    if (this.lock === undefined) return exec('git', argv, { env, ...options });
    return exec('/bin/sh', ['-c', HOLD_LOCK, 'sh', 'git', ...argv], { env, descriptor: this.lock, ...options });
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
