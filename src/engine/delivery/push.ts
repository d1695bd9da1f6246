import { existsSync } from 'node:fs';
import { KliqueError } from '../../errors.ts';
import { shellJoin } from '../../text/shell-quote.ts';
import { count, indent } from '../../text/words.ts';
import { remotesOf } from '../../workflow/delivery/deliveries.ts';
import { checkoutGit, runLoggedGit, worktreeGit } from '../../worktree/context.ts';
import type { Op } from '../loop/op.ts';
import type { Workspace } from '../steps/workspace.ts';
import { pushedTip } from './remote.ts';

/** Pushes exactly this commit. It replaces only what the branch here has held itself. */
export async function push(op: Op, remote: string, tip: string): Promise<void> {
  const theirs = await pushedTip(op, op.branch);
  if (theirs === tip) return;
  if (theirs && (await isForeign(op, theirs, tip))) throw await foreignCommits(op, theirs, tip);
  const ref = `refs/heads/${op.branch}`;
  const replaces = theirs && !(await checkoutGit(op).isAncestor(theirs, tip));
  // From the worktree, so that a pre-push hook sees these files.
  const git = existsSync(op.worktree) ? worktreeGit(op) : checkoutGit(op);
  const lease = replaces ? [`--force-with-lease=${ref}:${theirs}`] : [];
  await op.requireAgreed();
  await runLoggedGit(
    op,
    git,
    ['push', '--no-follow-tags', ...lease, '--', remote, `${tip}:${ref}`],
    `Pushing to ${remote}`,
  );
}

/** Whether the remote's branch has commits that the one here never had. */
export async function isForeign(op: Op, theirs: string, tip: string): Promise<boolean> {
  const git = checkoutGit(op);
  if (theirs === op.delivery.pushed || (await git.isAncestor(theirs, tip))) return false;
  const held = await git.ask([
    'log',
    '--walk-reflogs',
    '--no-show-signature',
    '--format=%H',
    `refs/heads/${op.branch}`,
    '--',
  ]);
  return !held?.split('\n').includes(theirs);
}

export async function foreignCommits(op: Op, theirs: string, tip: string): Promise<KliqueError> {
  const remote = remotesOf(op.run)?.push ?? '';
  const range = [theirs, '--not', tip, ...(op.delivery.pushed ? [op.delivery.pushed] : [])];
  const list = await checkoutGit(op).run(['log', '-10', '--no-show-signature', '--format=%h %an: %s', ...range, '--']);
  const where = existsSync(op.worktree) ? ['-C', op.worktree] : [];
  return new KliqueError(
    `${op.branch} on ${remote} has been changed by someone else, and klique never pushes over that.${list && `\n${indent(list, '    ')}`}`,
    `Take their work in${where.length > 0 ? '' : ` on ${op.branch}`}, then try again:\n    ${shellJoin(['git', ...where, 'pull', '--rebase', remote, op.branch])}`,
    1,
  );
}

/** Moves the branch up to the remote's if others have only added to it. Returns its commit. */
export async function takeInRemote(op: Op, workspace: Workspace, tip: string): Promise<string> {
  const theirs = op.delivery.pushed && (await pushedTip(op, op.branch));
  if (!theirs || theirs === tip || theirs === op.delivery.pushed || !(await workspace.git.isAncestor(tip, theirs)))
    return tip;
  await workspace.moveTo(tip, theirs);
  const amount = Number(await workspace.git.run(['rev-list', '--count', `${tip}..${theirs}`]));
  op.note(`${op.branch} has taken in ${count(amount, 'commit')} from the remote.`);
  return theirs;
}
