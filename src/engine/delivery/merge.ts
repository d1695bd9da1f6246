import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { CutShort, KliqueError } from '../../errors.ts';
import { entriesOf, statsOf } from '../../system/folders.ts';
import { type Checkout, listCheckouts } from '../../system/git/checkout.ts';
import { fastForward } from '../../system/git/commits/merge.ts';
import { changesBetween, GITLINK_MODE, isAbsent, readablePath } from '../../system/git/diff/diff.ts';
import type { Git } from '../../system/git/git.ts';
import { busyWith } from '../../system/git/refs/busy-branch.ts';
import { moveBranch } from '../../system/git/refs/refs.ts';
import { shellJoin } from '../../text/shell-quote.ts';
import { someOf } from '../../text/words.ts';
import { checkList, flakyRemark } from '../../wording/terms.ts';
import type { JobResult } from '../../workflow/events.ts';
import type { Op } from '../loop/op.ts';
import { checkInFreshWorktree } from './fresh-worktree.ts';
import { Conflict, mergeCommits } from './merge-commits.ts';
import { resultIfSecrets } from './secret-guard.ts';
import { requireGreen, resultIfMoved, settledTip } from './tip.ts';

const OTHERWISE = 'Or stop, and klique run asks again how to finish.';

/** `finish` with `merge`. The person's checkout is only ever fast-forwarded, so it never holds a conflict. */
export async function merge(op: Op): Promise<JobResult> {
  const git = op.worktree.checkout;
  const { name } = op.run.base;
  const tip = await settledTip(op);
  const moved = await resultIfMoved(op, tip);
  if (moved) return moved;
  const before = await git.tipOf(name);
  if (!before)
    throw new KliqueError(
      `The run's base, ${name}, is not a local branch.`,
      `Merge ${op.delivery.branch} yourself. ${OTHERWISE}`,
      1,
    );
  const done: JobResult = { kind: 'merged', ids: [op.delivery.id] };
  if (await git.isAncestor(tip, before)) return done;

  const held = await resultIfSecrets(op, { tip, not: [before], notOnRemote: '*' });
  if (held) return held;
  const commands = await requireGreen(op, tip, 'a merge');
  const after = await mergeCommits(op, before, tip, `Merge branch '${op.delivery.branch}'`).catch((error: unknown) => {
    if (!(error instanceof Conflict)) throw error;
    const cure = `Nothing has been changed. Merge it yourself, then retry. ${OTHERWISE}`;
    throw new KliqueError(`${op.delivery.branch} conflicts with ${name} in ${error.message}.`, cure, 1);
  });
  if (after !== tip && commands.length > 0) await requireGreenMerge(op, after, commands);
  // The checks may take minutes, and a fast-forward would bring back a commit that the person has dropped meanwhile.
  if ((await git.tipOf(name)) !== before)
    throw new CutShort(`${name} keeps moving while its merge is checked.`, 'Nothing has been changed. Retry.', 1);
  const checkouts = await listCheckouts(git);
  requireNotBusy(checkouts, name);
  const holder = checkouts.find(({ branch, path }) => branch === name && existsSync(path));
  if (holder) {
    await requireNoFolderInTheWay(git.at(holder.path), before, after);
    await fastForward(git.at(holder.path), after, `Updating ${name} in ${holder.path}`);
  } else await moveBranch(git, name, after, before, `klique: merge ${op.delivery.branch}`);
  return done;
}

/** Moving a branch under a rebase makes its last step fail, and `git rebase --abort` would undo the merge. */
function requireNotBusy(checkouts: readonly Checkout[], name: string): void {
  const busy = busyWith(checkouts, name);
  if (!busy) return;
  const end = busy.operation === 'rebase' ? 'git rebase --continue or git rebase --abort' : 'git bisect reset';
  throw new KliqueError(
    `A git ${busy.operation} of ${name} is under way in ${busy.path}.`,
    `Nothing has been changed. End it there with ${end}, then retry. ${OTHERWISE}`,
    1,
  );
}

/** git refuses to overwrite the person's files, but gives up an empty folder, and a submodule with all that is in it. */
async function requireNoFolderInTheWay(checkout: Git, from: string, to: string): Promise<void> {
  const changes = await changesBetween(checkout, from, to);
  const inTheWay = changes.flatMap(({ path, before, after }) => {
    const folder = join(checkout.folder, readablePath(path));
    if (isAbsent(after) || after.mode === GITLINK_MODE || !statsOf(folder) || !lstatSync(folder).isDirectory())
      return [];
    const isEmpty = entriesOf(folder).length === 0;
    return (before.mode === GITLINK_MODE ? !isEmpty : isEmpty) ? readablePath(path) : [];
  });
  if (inTheWay.length === 0) return;
  throw new KliqueError(
    `The merge would put a file in place of your folder ${someOf(inTheWay, 8)} in ${checkout.folder}.`,
    `Nothing has been changed. Move it away, then retry. ${OTHERWISE}`,
    1,
  );
}

/** The base has moved, so the merge holds files that no check has seen together. */
async function requireGreenMerge(op: Op, commit: string, commands: readonly string[]): Promise<void> {
  const { name } = op.run.base;
  const checks = await checkInFreshWorktree(op, commit, commands);
  const failed = checks.filter(({ passed }) => !passed);
  if (failed.length === 0)
    return op.note(`The checks pass on the merge of ${op.delivery.branch} into ${name}.${flakyRemark(checks)}`);
  const takeIn = existsSync(op.worktree.path)
    ? shellJoin(['git', '-C', op.worktree.path, 'merge', name])
    : `merge ${name} into it`;
  const bare =
    op.run.settings.setup.length === 0
      ? 'They ran in a new worktree. If they need something installed, add its command to "setup" in the config, and retry.\n'
      : '';
  throw new KliqueError(
    `Checks pass on ${op.delivery.branch}, but fail on its merge with ${name}, which has moved:\n${checkList(failed)}\n`,
    `${bare}Nothing has been changed. Mend ${name}, then retry. ${OTHERWISE}\nOr mend the branch: ${takeIn}, then klique fix --text "..."`,
    1,
  );
}
