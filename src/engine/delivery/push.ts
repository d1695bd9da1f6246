import { existsSync } from 'node:fs';
import { KliqueError } from '../../errors.ts';
import { countCommits, describeCommits, type Range } from '../../system/git/commits/log.ts';
import { readReflog } from '../../system/git/refs/shared-refs.ts';
import { fetchTip, listRemote } from '../../system/git/remote.ts';
import { shellJoin } from '../../text/shell-quote.ts';
import { count, indent } from '../../text/words.ts';
import { remotesOf } from '../../workflow/delivery/deliveries.ts';
import type { JobResult } from '../../workflow/events.ts';
import { pushBranch } from '../../worktree/push.ts';
import type { Workspace } from '../../worktree/workspace.ts';
import { lacksCommit } from '../branches/lost-commit.ts';
import { type Op, requireAgreed } from '../loop/op.ts';
import { localTrunk, pushedTip } from './remote.ts';
import { isGuarded, resultIfSecrets } from './secret-guard.ts';

/**
 * Pushes exactly this commit. It replaces only what the branch here has held itself.
 * Returns a result, and pushes nothing, when the person has to be asked about a secret first.
 */
export async function push(op: Op, remote: string, tip: string): Promise<JobResult | null> {
  const theirs = await pushedTip(op, op.delivery.branch);
  if (theirs === tip) return null;
  if (theirs && (await isForeign(op, theirs, tip))) throw await foreignCommits(op, theirs, tip);
  const replacing = theirs && !(await op.worktree.checkout.isAncestor(theirs, tip)) ? theirs : undefined;
  const held = isGuarded(op) && (await resultIfSecrets(op, await unpublished(op, remote, tip, theirs)));
  if (held) return held;
  await requireAgreed(op);
  await pushBranch(op.worktree, { remote, branch: op.delivery.branch, commit: tip, replacing });
  return null;
}

/** The commits that a push would publish, with any of the base's that the remote lacks. */
async function unpublished(op: Op, remote: string, tip: string, theirs: string | null): Promise<Range> {
  const { run } = op;
  const git = op.worktree.checkout;
  const not: string[] = [];
  const leaveOut = async (commits: readonly (string | null | undefined)[]) => {
    for (const commit of commits) if (commit && !(await lacksCommit(git, commit))) not.push(commit);
  };
  await leaveOut([theirs, ...run.deliveries.map(({ pushed }) => pushed)]);
  // A remote that was never fetched has no tracking branches, and would seem to lack the whole history.
  if ((await countCommits(git, { tip: run.base.commit, not, notOnRemote: remote })) > 0) {
    const { name } = await localTrunk(op);
    for (const one of new Set([remote, remotesOf(run)?.pr ?? remote])) {
      const { tips, head = name } = await listRemote(git, one, [name]);
      const branch = tips.has(name) ? name : head;
      await leaveOut([await fetchTip(git, one, branch, tips.get(branch))]);
    }
  }
  return { tip, not, notOnRemote: remote };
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
