import { Git } from '../system/git/git.ts';
import { Runner, type RunnerSettings } from '../system/runner/runner.ts';
import { WorktreeLease } from './lease.ts';

/** A worktree of klique's: a delivery's, a slot's, an ad-hoc instance's or a planner's. It need not exist yet. */
export interface WorktreeSpec extends RunnerSettings {
  branch: string;
  /** The id of its run, instance or draft, under which its refs are kept. */
  owner: string;
  /** The name of the ref that keeps what set-up did to it. */
  setupPin: string;
  note(text: string): void;
}

/** A worktree whose lease the engine holds. */
export interface Worktree extends WorktreeSpec {
  lease: WorktreeLease;
  runner: Runner;
  git: Git;
  /** git in the person's checkout. */
  checkout: Git;
}

export function underLease(spec: WorktreeSpec, lease: WorktreeLease): Worktree {
  const runner = new Runner(spec);
  const checkout = new Git(spec.repo, spec.env, { lock: lease.lock, shell: lease.shell, runner });
  return { ...spec, lease, runner, checkout, git: checkout.at(spec.path) };
}

/** The same lease for another folder, or with other limits. */
export function derive(worktree: Worktree, changes: Partial<WorktreeSpec>): Worktree {
  return underLease({ ...worktree, ...changes }, worktree.lease);
}

export async function withLease<T>(lockPath: string, spec: WorktreeSpec, use: (worktree: Worktree) => Promise<T>) {
  const lease = await WorktreeLease.take(lockPath, spec);
  try {
    return await use(underLease(spec, lease));
  } finally {
    await lease.release();
  }
}
