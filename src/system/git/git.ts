import { KliqueError } from '../../errors.ts';
import type { Environment } from '../environment/environment.ts';
import { type ExecResult, exec } from '../exec.ts';
import type { ResidentShell } from '../resident-shell.ts';
import { HOLD_LOCK } from '../runner/process-group.ts';
import { type Finished, type Runner, requireSuccess } from '../runner/runner.ts';

/** Messages pass to and from git as UTF-8. In any other encoding a task's title would not match its trailer. */
const IN_UTF8 = ['-c', 'i18n.commitEncoding=UTF-8', '-c', 'i18n.logOutputEncoding=UTF-8'];

/** A commit's tree never changes, and each step of a task asks for the same few. */
const trees = new Map<string, string>();
const MAX_TREES = 1000;

export interface GitOptions {
  input?: string;
  /** `latin1` carries file names and contents through unchanged, whatever their encoding. */
  encoding?: BufferEncoding;
}

export const NO_HOOKS = ['-c', 'core.hooksPath=/dev/null'];

/** Under a worktree's lock, each command holds that lock until it ends, even if the engine dies first. */
interface UnderLock {
  lock: number;
  /** Holds the same lock. */
  shell: ResidentShell;
  runner: Runner;
}

/** git, bound to a folder and an environment. Only this layer gives it arguments, and each reaches git as it is. */
export class Git {
  constructor(
    readonly folder: string,
    readonly env: Environment,
    private readonly held?: UnderLock,
  ) {}

  at(folder: string): Git {
    return new Git(folder, this.env, this.held);
  }

  with(env: Environment): Git {
    return new Git(this.folder, { ...this.env, ...env }, this.held);
  }

  /** Runs git and leaves its exit status to the caller. */
  attempt(args: readonly string[], options: GitOptions = {}): Promise<ExecResult> {
    // Without optional locks, a look at a worktree never gets in the way of an agent's own git.
    const env = { ...this.env, LC_ALL: 'C', GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0' };
    const argv = [...IN_UTF8, ...this.hookFlags(args), '-C', this.folder, ...args];
    if (!this.held) return exec('git', argv, { env, ...options });
    const { lock, shell } = this.held;
    if (options.input !== undefined)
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

  /** For a command that may run hooks or reach a remote. It has a log and a time limit, and never prompts. */
  attemptLogged(args: readonly string[], logName = 'git.log'): Promise<Finished> {
    if (!this.held) throw new Error('This git command needs the lock of a worktree.');
    return this.held.runner.runGit(
      ['git', ...IN_UTF8, ...this.hookFlags(args), ...args],
      this.folder,
      this.held.lock,
      logName,
    );
  }

  /** `what` names the command in the error. */
  async runLogged(args: readonly string[], what: string): Promise<void> {
    requireSuccess(what, await this.attemptLogged(args));
  }

  /** Its output's lines. */
  async lines(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return (await this.run(args, options)).split('\n').filter(Boolean);
  }

  /** A setting's value, or null when it is not set. */
  config(key: string, type?: 'bool' | 'path'): Promise<string | null> {
    return this.ask(['config', ...(type ? [`--type=${type}`] : []), key]);
  }

  async isOn(key: string): Promise<boolean> {
    return (await this.config(key, 'bool')) === 'true';
  }

  /** As `resolve`, for a revision that must exist. */
  idOf(revision: string): Promise<string> {
    return this.run(['rev-parse', revision]);
  }

  async treeOf(commit: string): Promise<string> {
    const tree = trees.get(commit) ?? (await this.idOf(`${commit}^{tree}`));
    if (trees.size >= MAX_TREES) trees.clear();
    if (/^[0-9a-f]{40,64}$/.test(commit)) trees.set(commit, tree);
    return tree;
  }

  /** A local branch's commit, or null when there is no such branch. */
  tipOf(branch: string): Promise<string | null> {
    return this.resolve(`refs/heads/${branch}`);
  }

  mergeBase(one: string, other: string): Promise<string | null> {
    return this.ask(['merge-base', one, other]);
  }

  resolve(revision: string): Promise<string | null> {
    return this.ask(['rev-parse', '--verify', '--quiet', '--end-of-options', revision]);
  }

  async isAncestor(older: string, newer: string): Promise<boolean> {
    return older === newer || (await this.ask(['merge-base', '--is-ancestor', older, newer])) !== null;
  }

  /** Even plumbing runs hooks, which may lie in a worktree. They run only where it is known that there is no sandbox. */
  private hookFlags([verb]: readonly string[]): string[] {
    const readsSettings = verb === 'config' || verb === 'rev-parse';
    return readsSettings || (this.held && !this.held.runner.settings.sandbox) ? [] : NO_HOOKS;
  }
}

export function gitFailure(args: readonly string[], folder: string, output: string): KliqueError {
  const verb = args.find((arg) => /^[a-z][a-z-]*$/.test(arg));
  return new KliqueError(`git ${verb} failed in ${folder}:`, output.trim(), 1);
}
