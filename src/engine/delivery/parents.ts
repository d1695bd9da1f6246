import { KliqueError } from '../../errors.ts';
import { shellJoin } from '../../text/shell-quote.ts';
import { isUnmerged, labelOf } from '../../workflow/delivery/deliveries.ts';
import type { RunWorktree } from '../loop/op.ts';
import { pushedTip } from './remote.ts';

/**
 * klique does not deliver a section that the person has marked completed. A branch that is stacked on it would publish
 * its commits all the same, and ask to be merged into a branch that the remote lacks.
 */
export async function requireParentsPushed(op: RunWorktree, remote: string): Promise<void> {
  const { run, delivery } = op;
  for (const parent of run.deliveries.filter(({ id }) => delivery.stacked_on.includes(id))) {
    if (!parent.tip || parent.pr || parent.pushed === parent.tip || !isUnmerged(parent)) continue;
    const theirs = await pushedTip(op, parent.branch);
    if (theirs && (await op.worktree.checkout.isAncestor(parent.tip, theirs))) continue;
    throw new KliqueError(
      `It stands on ${labelOf(parent)}, whose commits on ${parent.branch} have not been pushed.`,
      [
        `Push them, then retry: ${shellJoin(['git', 'push', remote, parent.branch])}`,
        `Or have klique deliver them: set the status of ${labelOf(parent)} in tasks.json to "pending".`,
        `Or leave them out: take ${parent.id} from this section's "blockedBy" there, and run klique sync.`,
      ].join('\n'),
      1,
    );
  }
}
