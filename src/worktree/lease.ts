import { closeSync } from 'node:fs';
import { KliqueError } from '../errors.ts';
import type { Environment } from '../system/environment/environment.ts';
import type { Snapshot } from '../system/git/trees/snapshot.ts';
import { tryLock } from '../system/lock.ts';
import { ResidentShell } from '../system/resident-shell.ts';
import type { RunnerSettings } from '../system/runner/runner.ts';
import { poll } from '../system/wait.ts';
import { duration } from '../text/words.ts';

/** A worktree's kernel lock. Whoever changes a worktree holds it, and so does each git command that they start. */
export class WorktreeLease {
  /** Node takes longer to fork than git takes to answer, so one shell runs the git commands. */
  readonly shell: ResidentShell;
  /** The tag of the task whose processes have all been ended, until it next starts one. */
  stopped: string | null = null;
  /** The snapshot in which the last `thaw` found nothing to undo, until the files are next looked at or frozen. */
  thawed: { path: string; files: Snapshot; atMs: number } | null = null;

  private constructor(
    readonly path: string,
    readonly env: Environment,
    readonly lock: number,
  ) {
    this.shell = new ResidentShell(env, lock);
  }

  /** Null while somebody else holds the lock. */
  static async tryTake(path: string, env: Environment): Promise<WorktreeLease | null> {
    const lock = await tryLock(path);
    return lock === null ? null : new WorktreeLease(path, env, lock);
  }

  /** Only a git command that outlived the last engine can be holding it, as a commit does in a slow hook. */
  static async take(path: string, { env, timeoutMs, abort, note }: Waiter): Promise<WorktreeLease> {
    const tryTake = () => WorktreeLease.tryTake(path, env);
    const free = await tryTake();
    if (!free) note(`Waiting up to ${duration(timeoutMs)} for a git command from before the engine restarted.`);
    const lease = free ?? (await poll(timeoutMs, 100, abort, tryTake));
    if (lease) return lease;
    const cure = `A hook may be hanging. End the process that holds ${path}, then retry.`;
    throw new KliqueError(`A git command has held the worktree for over ${duration(timeoutMs)}.`, cure, 1);
  }

  async release(): Promise<void> {
    await this.shell.close();
    closeSync(this.lock);
  }
}

type Waiter = Pick<RunnerSettings, 'env' | 'timeoutMs' | 'abort'> & { note(text: string): void };
