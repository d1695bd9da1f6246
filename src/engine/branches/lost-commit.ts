import { KliqueError } from '../../errors.ts';
import type { Git } from '../../system/git/git.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { shortId } from '../../text/words.ts';
import { baseOf, isOpen } from '../../workflow/queries.ts';
import type { Run } from '../../workflow/state.ts';

// A run cannot go on from a commit that its repository no longer has, as after a new clone in the same place.

export async function lacksCommit(git: Git, commit: string): Promise<boolean> {
  return (await git.resolve(`${commit}^{commit}`)) === null;
}

/** A commit that is gone and that an open task has to build on, as it has no branch to follow. */
export async function lostCommitOf(git: Git, run: Run): Promise<string | null> {
  for (const delivery of run.deliveries) {
    if (!run.tasks.some((task) => task.delivery === delivery.id && isOpen(task))) continue;
    const start = delivery.tip ?? baseOf(run, delivery).commit;
    const isGone = (await lacksCommit(git, start)) && !(await git.tipOf(delivery.branch));
    if (isGone) return start;
    // The later sections start from this one, wherever that ends.
    break;
  }
  return null;
}

export function lostCommitError(run: Run, commit: string): KliqueError {
  const plan = shellQuote(run.name);
  const stop = run.mode === 'stopped' ? '' : `klique stop ${plan} && `;
  return new KliqueError(
    `The run of ${run.name} builds on the commit ${shortId(commit)}, which ${run.repo} no longer has. The repository may have been cloned again, or the commit rewritten and pruned.`,
    `Fetch that commit if it is anywhere, then retry. Or start again: ${stop}klique run ${plan} --fresh\nAny files of this run stay in ${run.worktrees}.`,
    1,
  );
}
