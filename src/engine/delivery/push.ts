import { KliqueError } from '../../errors.ts';
import { droppedFrom } from '../../system/git/commits/dropped.ts';
import { countCommits, type Range } from '../../system/git/commits/log.ts';
import { fetchTip, listRemote } from '../../system/git/remote.ts';
import { remotesOf } from '../../workflow/delivery/deliveries.ts';
import type { JobResult } from '../../workflow/events.ts';
import { pushBranch } from '../../worktree/push.ts';
import { describeDropped } from '../branches/base-remarks.ts';
import { lacksCommit } from '../branches/lost-commit.ts';
import { type Op, requireAgreed } from '../loop/op.ts';
import { ownWorkOf } from './own-work.ts';
import { localTrunk, pushedTip, type Trunk } from './remote.ts';
import { foreignCommits, isForeign, readRemoteChange } from './remote-change.ts';
import { isGuarded, resultIfSecrets } from './secret-guard.ts';

interface ReadyPush {
  kind: 'ready';
  /** Null when the remote has the commit already. */
  push: (() => Promise<void>) | null;
}

/**
 * Readies the push of exactly this commit, which replaces only what the branch here has held itself.
 * Returns a result instead when the remote's branch has to be taken in, or the person asked about a secret, first.
 */
export async function preparePush(op: Op, remote: string, tip: string, trunk: Trunk): Promise<JobResult | ReadyPush> {
  const { id, branch, pushed, pr } = op.delivery;
  const theirs = await pushedTip(op, branch);
  if (theirs === tip) return { kind: 'ready', push: null };
  if (theirs && (await isForeign(op, theirs, tip))) {
    const change = (pushed || pr) && (await readRemoteChange(op, theirs, tip, trunk));
    if (change && change.kind !== 'diverged') return { kind: 'outdated', ids: [id] };
    throw await foreignCommits(op, theirs, tip);
  }
  await requireNoneDropped(op, tip, trunk);
  const replacing = theirs && !(await op.worktree.checkout.isAncestor(theirs, tip)) ? theirs : undefined;
  const held = isGuarded(op) && (await resultIfSecrets(op, await unpublished(op, remote, tip, theirs)));
  if (held) return held;
  const push = async () => {
    await requireAgreed(op);
    await pushBranch(op.worktree, { remote, branch, commit: tip, replacing });
  };
  return { kind: 'ready', push };
}

/** Whoever forced a commit out of the trunk did not want it published. */
async function requireNoneDropped(op: Op, tip: string, trunk: Trunk): Promise<void> {
  if (!trunk.dropped) return;
  const dropped = await droppedFrom(op.worktree.checkout, trunk.dropped, (await ownWorkOf(op, tip, trunk)).base);
  if (dropped.length === 0) return;
  throw new KliqueError(
    `${describeDropped(`${remotesOf(op.run)?.pr}/${trunk.name}`, op.delivery.branch, dropped)} A push would publish that again.`,
    `To restack the branches without it, run klique sync. If it was dropped by mistake, push it to ${trunk.name} again, then retry.`,
    1,
  );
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
