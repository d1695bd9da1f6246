import type { Forge, PullRequest } from '../../forges/forge.ts';
import { Refused } from '../../forges/refused.ts';
import { labelOf } from '../../workflow/delivery/deliveries.ts';
import type { RunWorktree } from '../loop/op.ts';
import { pushedTip } from './remote.ts';

// The base of a pull request, once the one below it has been merged.

/** Returns whether the base has changed. A forge that will not change it holds up nothing else. */
export async function retarget(op: RunWorktree, { api }: Forge, pr: PullRequest, base: string): Promise<boolean> {
  if (!api || pr.number === null || pr.base === base) return false;
  try {
    await api.edit(pr.number, { base });
    return true;
  } catch (error) {
    // GitHub refuses any change of base within one of its own stacks, and does not always say why.
    if (!(error instanceof Refused) || error.response.status !== 422) throw error;
    op.warn(
      [
        `${labelOf(op.delivery)} should be merged into ${base}, but the forge keeps its base at ${pr.base}.`,
        error.problem,
        'If it is in a stack on GitHub and stays that way, unstack it there and run klique sync.',
      ].join('\n'),
    );
    return false;
  }
}

export function noteIdleCi({ delivery, note }: RunWorktree, base: string): void {
  note(
    `${labelOf(delivery)} now has the base ${base}, and needed no push. CI may not start for that: if it does not, close and reopen the pull request.`,
  );
}

/**
 * Whether the forge closed it because its base was deleted after a merge. It cannot be reopened then. One that was
 * seen closed before, or whose own branch is gone too, was closed by a person.
 */
export async function wasClosedWithItsBase(op: RunWorktree, pr: PullRequest): Promise<boolean> {
  const { run, delivery } = op;
  const isOfOwnRun = run.deliveries.some(({ branch, merged }) => merged && branch === pr.base);
  const isOfRunBelow = [run.base, ...run.below].slice(0, -1).some(({ name }) => name === pr.base);
  if (delivery.is_closed || !(isOfOwnRun || isOfRunBelow)) return false;
  return (await pushedTip(op, pr.base)) === null && (await pushedTip(op, delivery.branch)) !== null;
}
