import { existsSync } from 'node:fs';
import { KliqueError } from '../../errors.ts';
import { listCheckouts } from '../../git/checkout.ts';
import type { JobResult } from '../../workflow/events.ts';
import type { Op } from '../ops/op.ts';
import { runSlowGit } from '../site.ts';
import { checkoutGit } from './remote.ts';
import { Conflict, mergeCommits } from './scratch.ts';
import { followed, requireGreen, settledTip } from './tip.ts';

const OTHERWISE = 'Or stop, and klique run asks again how to finish.';

/** `finish` with `merge`. The person's checkout is only ever fast-forwarded, so it never holds a conflict. */
export async function merge(op: Op): Promise<JobResult> {
  const git = checkoutGit(op);
  const { name } = op.run.base;
  const tip = await settledTip(op);
  const moved = await followed(op, tip);
  if (moved) return moved;
  const before = await git.resolve(`refs/heads/${name}`);
  if (!before)
    throw new KliqueError(
      `The run's base, ${name}, is not a local branch.`,
      `Merge ${op.branch} yourself. ${OTHERWISE}`,
      1,
    );
  const done: JobResult = { kind: 'merged', ids: [op.delivery.id] };
  if (await git.isAncestor(tip, before)) return done;

  await requireGreen(op, tip, 'a merge');
  const after = await mergeCommits(op, before, tip, `Merge branch '${op.branch}'`).catch((error: unknown) => {
    if (!(error instanceof Conflict)) throw error;
    const cure = `Nothing has been changed. Merge it yourself, then retry. ${OTHERWISE}`;
    throw new KliqueError(`${op.branch} conflicts with ${name} in ${error.message}.`, cure, 1);
  });
  const holder = (await listCheckouts(git)).find(({ branch, path }) => branch === name && existsSync(path));
  // With autostash, git would put the person's uncommitted edits back on top, conflicts and all.
  // With --squash among the branch's merge options, it would only stage the work.
  if (holder)
    await runSlowGit(
      op,
      git.at(holder.path),
      ['-c', 'merge.autoStash=false', 'merge', '--ff-only', '--no-squash', after],
      `Updating ${name} in ${holder.path}`,
    );
  else await git.run(['update-ref', '-m', `klique: merge ${op.branch}`, `refs/heads/${name}`, after, before]);
  return done;
}
