import { KliqueError } from '../../errors.ts';
import type { Base } from '../../system/git/checkout.ts';
import { type Dropped, droppedFrom, findDropped } from '../../system/git/commits/dropped.ts';
import { isMergedInto, type Stretch } from '../../system/git/commits/merged.ts';
import { fullRefName } from '../../system/git/refs/refs.ts';
import { fetchTip, listRemote, remoteUrl } from '../../system/git/remote.ts';
import { firstLine } from '../../text/words.ts';
import { remotesOf } from '../../workflow/delivery/deliveries.ts';
import { baseOf } from '../../workflow/queries.ts';
import { derive } from '../../worktree/worktree.ts';
import type { RunWorktree } from '../loop/op.ts';

// What the remotes hold now. Remote-tracking branches may be old, so each of these asks.

const QUICK_MS = 30_000;

/** The branch that the run's work is merged into. */
export interface Trunk {
  /** Its name on the remote that gets the pull requests. */
  name: string;
  isOnRemote: boolean;
  /** The run was stacked on another, which has been merged into this branch since. */
  isBelowStack?: boolean;
  /** What to build on. It has none of the person's unpushed commits but those that the start question told of. */
  commit: string;
  /** What a force-push has taken out of it on the remote. */
  dropped?: Dropped | null;
}

/** Asks the remote with a short time limit. A failure gives null, and a note if `what` says what was tried. */
export async function ifReachable<T>(
  op: RunWorktree,
  what: string | null,
  look: (op: RunWorktree) => Promise<T>,
): Promise<T | null> {
  const timeoutMs = Math.min(op.worktree.timeoutMs, QUICK_MS);
  try {
    return await look({ ...op, worktree: derive(op.worktree, { timeoutMs }) });
  } catch (error) {
    if (!(error instanceof KliqueError) || op.worktree.abort.aborted) throw error;
    if (what) op.note(`klique could not ${what}, and goes on without: ${firstLine(error.message).replace(/:$/, '.')}`);
    return null;
  }
}

/** The trunk of a run that is stacked on another is that run's branch, until it is merged into one below it. */
export async function readTrunk(op: RunWorktree): Promise<Trunk> {
  let base = op.run.base;
  let trunk: Trunk = await trunkFrom(op, base);
  let own: Stretch | undefined;
  for (const lower of op.run.below) {
    own ??= { base: lower.commit, tip: base.commit };
    const target = await trunkFrom(op, lower);
    if (await isMergedInto(op.worktree.checkout, own, target.commit))
      [base, trunk, own] = [lower, { ...target, isBelowStack: true }, undefined];
  }
  return trunk;
}

/** The delivery still stands on the branch of another run, which has been merged. */
export function standsOnMergedRun({ run, delivery }: RunWorktree, trunk: Trunk): boolean {
  return trunk.isBelowStack === true && delivery.stacked_on.length === 0 && baseOf(run, delivery).name !== trunk.name;
}

export async function trunkFrom(op: RunWorktree, base: Base): Promise<Trunk & { isBranch: boolean }> {
  const local = await localTrunk(op, base);
  const remote = remotesOf(op.run)?.pr;
  if (!remote) return local;
  const git = op.worktree.checkout;
  const upstream = (await git.config(`branch.${local.name}.merge`))?.replace(/^refs\/heads\//, '');
  const names = local.isBranch ? [local.name, ...(upstream ? [upstream] : [])] : [];
  const { tips, head } = await listRemote(git, remote, names);
  const name = local.isBranch ? names.find((candidate) => tips.has(candidate)) : head;
  const theirs = name && (await fetchTip(git, remote, name, tips.get(name)));
  if (!name || !theirs) return local;
  const start = base.commit;
  // A base that is a tag or a commit is only left for a branch that has it.
  const keepsOwn = (await git.isAncestor(theirs, start)) || (!local.isBranch && !(await git.isAncestor(start, theirs)));
  const dropped = local.isBranch ? await findDropped(git, `refs/remotes/${remote}/${name}`, theirs) : null;
  const isSound = keepsOwn && (await droppedFrom(git, dropped, start)).length === 0;
  return { name, isBranch: local.isBranch, isOnRemote: true, commit: isSound ? start : theirs, dropped };
}

/** The trunk as it was last fetched, for when the remote cannot be reached. */
export async function lastFetchedTrunk(op: RunWorktree): Promise<Trunk> {
  const git = op.worktree.checkout;
  const { name } = await localTrunk(op);
  const start = op.run.base.commit;
  const theirs = await git.resolve(`refs/remotes/${remotesOf(op.run)?.pr}/${name}`);
  return { name, isOnRemote: false, commit: theirs && !(await git.isAncestor(theirs, start)) ? theirs : start };
}

export async function localTrunk(
  op: RunWorktree,
  { name, commit } = op.run.base,
): Promise<Trunk & { isBranch: boolean }> {
  const git = op.worktree.checkout;
  const ref = await fullRefName(git, name);
  const branch = /^refs\/(?:heads|remotes\/[^/]+)\/(.+)$/.exec(ref)?.[1];
  return {
    name: branch ?? name,
    isBranch: branch !== undefined,
    isOnRemote: false,
    commit: (branch && (await git.resolve(ref))) || commit,
  };
}

/** The commit of a branch where it is pushed to, with its objects fetched. Null when it is not there. */
export async function pushedTip(op: RunWorktree, branch: string): Promise<string | null> {
  const remote = remotesOf(op.run)?.push;
  if (!remote) return null;
  const git = op.worktree.checkout;
  const [from, to] = [await remoteUrl(git, remote, 'fetch'), await remoteUrl(git, remote, 'push')];
  const place = from === to || !to ? remote : to;
  return fetchTip(git, place, branch, (await listRemote(git, place, [branch])).tips.get(branch));
}
