import { existsSync } from 'node:fs';
import { KliqueError } from '../../errors.ts';
import { countCommits, describeCommits } from '../../system/git/commits/log.ts';
import { readReflog } from '../../system/git/refs/shared-refs.ts';
import { shellJoin } from '../../text/shell-quote.ts';
import { count, indent } from '../../text/words.ts';
import { remotesOf } from '../../workflow/delivery/deliveries.ts';
import { pushBranch } from '../../worktree/push.ts';
import type { Workspace } from '../../worktree/workspace.ts';
import { type Op, requireAgreed } from '../loop/op.ts';
import { pushedTip } from './remote.ts';

/** Pushes exactly this commit. It replaces only what the branch here has held itself. */
export async function push(op: Op, remote: string, tip: string): Promise<void> {
  const theirs = await pushedTip(op, op.delivery.branch);
  if (theirs === tip) return;
  if (theirs && (await isForeign(op, theirs, tip))) throw await foreignCommits(op, theirs, tip);
  const replacing = theirs && !(await op.worktree.checkout.isAncestor(theirs, tip)) ? theirs : undefined;
  await requireAgreed(op);
  await pushBranch(op.worktree, { remote, branch: op.delivery.branch, commit: tip, replacing });
}

/** Whether the remote's branch has commits that the one here never had. */
export async function isForeign(op: Op, theirs: string, tip: string): Promise<boolean> {
  const git = op.worktree.checkout;
  if (theirs === op.delivery.pushed || (await git.isAncestor(theirs, tip))) return false;
  return !(await readReflog(git, `refs/heads/${op.delivery.branch}`)).some(({ commit }) => commit === theirs);
}

export async function foreignCommits(op: Op, theirs: string, tip: string): Promise<KliqueError> {
  const remote = remotesOf(op.run)?.push ?? '';
  const not = [tip, ...(op.delivery.pushed ? [op.delivery.pushed] : [])];
  const list = await describeCommits(op.worktree.checkout, { tip: theirs, not }, 10);
  const where = existsSync(op.worktree.path) ? ['-C', op.worktree.path] : [];
  return new KliqueError(
    `${op.delivery.branch} on ${remote} has been changed by someone else, and klique never pushes over that.${list && `\n${indent(list, '    ')}`}`,
    `Take their work in${where.length > 0 ? '' : ` on ${op.delivery.branch}`}, then try again:\n    ${shellJoin(['git', ...where, 'pull', '--rebase', remote, op.delivery.branch])}`,
    1,
  );
}

/** Moves the branch up to the remote's if others have only added to it. Returns its commit. */
export async function takeInRemote(op: Op, workspace: Workspace, tip: string): Promise<string> {
  const theirs = op.delivery.pushed && (await pushedTip(op, op.delivery.branch));
  if (!theirs || theirs === tip || theirs === op.delivery.pushed || !(await workspace.git.isAncestor(tip, theirs)))
    return tip;
  await workspace.moveTo(tip, theirs);
  const amount = await countCommits(workspace.git, { tip: theirs, not: [tip] });
  op.note(`${op.delivery.branch} has taken in ${count(amount, 'commit')} from the remote.`);
  return theirs;
}
