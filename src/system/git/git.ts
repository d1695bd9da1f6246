import { KliqueError } from '../../errors.ts';
import type { Environment } from '../environment/environment.ts';
import { type ExecResult, exec } from '../exec.ts';
import { MAX_INPUT_LENGTH, type ResidentShell } from '../resident-shell.ts';
import { requireSuccess } from '../runner/failure.ts';
import { type Finished, HOLD_LOCK } from '../runner/process-group.ts';
import type { Runner } from '../runner/runner.ts';
import { freeingFromFifos, guardsFor } from './guards.ts';

/** Messages pass to and from git as UTF-8. In any other encoding a task's title would not match its trailer. */
const IN_UTF8 = ['-c', 'i18n.commitEncoding=UTF-8', '-c', 'i18n.logOutputEncoding=UTF-8'];

const OBJECT_ID = /^[0-9a-f]{40,64}$/;
const MAX_ANSWERS = 100;
const MAX_ANSWER_LENGTH = 64 * 1024;
/** What git has said of objects. They never change, and each step of a task asks about the same few. */
const answers = new Map<string, string>();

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
    const guards = guardsFor(this.folder, this.env, args);
    if (!guards) return this.start(args, [], options);
    return freeingFromFifos(this.folder, this.with(guards.variables).start(args, guards.flags, options));
  }

  private start(args: readonly string[], flags: readonly string[], options: GitOptions): Promise<ExecResult> {
    // Without optional locks, a look at a worktree never gets in the way of an agent's own git.
    const env = { ...this.env, LC_ALL: 'C', GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0' };
    const argv = [...IN_UTF8, ...this.hookFlags(args), ...flags, '-C', this.folder, ...args];
    if (!this.held) return exec('git', argv, { env, ...options });
    const { lock, shell } = this.held;
    if (options.input && options.input.length > MAX_INPUT_LENGTH)
      return exec('/bin/sh', ['-c', HOLD_LOCK, 'sh', 'git', ...argv], { env, descriptor: lock, ...options });
    const variables = Object.fromEntries(Object.entries(env).filter(([name, value]) => shell.env[name] !== value));
    return shell.run('git', argv, { variables, ...options });
  }

  /** Its output, less the last line end. */
  async run(args: readonly string[], options?: GitOptions): Promise<string> {
    const result = await this.attempt(args, options);
    if (result.code !== 0) throw gitFailure(args, this.folder, result.stderr);
    return result.stdout.replace(/\n$/, '');
  }

  /** As `run`, for a command that only tells of these objects. If each is named by its id, git is asked once. */
  async about(objects: readonly string[], args: readonly string[], options?: GitOptions): Promise<string> {
    const question = JSON.stringify([this.folder, args, options]);
    const answer = answers.get(question) ?? (await this.run(args, options));
    if (answers.size >= MAX_ANSWERS) answers.clear();
    if (question.length + answer.length <= MAX_ANSWER_LENGTH && objects.every((name) => OBJECT_ID.test(name)))
      answers.set(question, answer);
    return answer;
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
    // A run that goes on without the sandbox runs the worktree's hooks as any other does.
    const guards = this.held.runner.settings.sandbox && guardsFor(this.folder, this.env, args);
    return this.held.runner.runGit(
      ['git', ...IN_UTF8, ...this.hookFlags(args), ...(guards?.flags ?? []), ...args],
      this.folder,
      this.held.lock,
      logName,
      guards?.variables,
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

  treeOf(commit: string): Promise<string> {
    return this.about([commit], ['rev-parse', `${commit}^{tree}`]);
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
