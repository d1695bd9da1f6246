import type { Instance } from '../store/instances.ts';
import type { Git } from '../system/git/git.ts';
import type { GivenWork, Run } from '../workflow/state.ts';
import { workOfInstance, workOfRef } from '../worktree/current-tree.ts';
import type { ReadRun } from './views/review.ts';

/** Whether the work is no longer what was reviewed, or is gone. */
export async function isOutdated(git: Git, instances: readonly Instance[], { of, commit, tree }: GivenWork) {
  if (of.kind === 'branch') return (await workOfRef(git, of.ref))?.commit !== commit;
  const instance = instances.find(({ id }) => id === of.id);
  const now = instance && (await workOfInstance(git, instance));
  // An instance that has only committed the reviewed files still has the same work.
  return now?.tree !== tree || now.gaps.length > 0;
}

/** Marks the run of a review whose pass no longer holds. A pass that git cannot confirm does not hold. */
export async function withCurrentPass(git: Git, instances: readonly Instance[], run: Run): Promise<ReadRun> {
  const { review } = run;
  if (!review?.verdict?.passed) return run;
  return { ...run, isPassOutdated: await isOutdated(git, instances, review).catch(() => true) };
}
