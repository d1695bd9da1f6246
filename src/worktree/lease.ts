import { closeSync } from 'node:fs';
import type { Baton } from '../engine/loop/scheduler.ts';
import type { Environment } from '../system/environment/environment.ts';
import { ResidentShell } from '../system/git/shell.ts';
import type { Snapshot } from '../system/git/trees/snapshot.ts';

// An edit in so short a gap would race a new snapshot just the same, and the next one finds it.
const FRESH_MS = 250;

/** A worktree's lock, and what is known of the worktree, for as long as its ops follow each other without a break. */
export class WorktreeLease implements Baton {
  readonly shell: ResidentShell;
  /** The mark of the task whose processes have all been ended, until it next starts one. */
  stopped: string | null = null;
  private left: { files: Snapshot; at: number; by: number } | null = null;
  private ops = 0;

  constructor(
    private readonly path: string,
    readonly lock: number,
    private readonly env: Environment,
  ) {
    this.shell = new ResidentShell(env, lock);
  }

  /** Whether one more op can work under it. */
  admits(path: string, env: Environment): boolean {
    this.ops++;
    return path === this.path && env === this.env;
  }

  /** For an op that has just looked at the files, and ends without touching them. */
  leaveFiles(files: Snapshot): void {
    this.left = { files, at: performance.now(), by: this.ops };
  }

  /** What the op just before left. It is given once. */
  takeFiles(): Snapshot | null {
    const { left } = this;
    this.left = null;
    return left?.by === this.ops - 1 && performance.now() - left.at < FRESH_MS ? left.files : null;
  }

  async release(): Promise<void> {
    await this.shell.close();
    closeSync(this.lock);
  }
}
