import { existsSync } from 'node:fs';
import { KliqueError } from '../../errors.ts';
import type { Range } from '../../system/git/commits/log.ts';
import { type Commit, describeCommits, listCommits } from '../../system/git/commits/log.ts';
import { linesChanged } from '../../system/git/diff/diff.ts';
import { readReflog } from '../../system/git/refs/shared-refs.ts';
import { shellJoin } from '../../text/shell-quote.ts';
import { indent } from '../../text/words.ts';
import { remotesOf, tasksOf } from '../../workflow/delivery/deliveries.ts';
import { baseOf } from '../../workflow/queries.ts';
import { lacksCommit } from '../branches/lost-commit.ts';
import type { RunWorktree } from '../loop/op.ts';
import { onConflict, pickCommits } from './merge-commits.ts';
import { isMerge, type OwnWork, ownWorkOf, resolvedNothing, withoutMerges } from './own-work.ts';
import type { Trunk } from './remote.ts';

// What a person or the forge has done to a delivery's branch on the remote. No branch moves here.

export type RemoteChange = { theirs: string } & (
  | { kind: 'holds_ours'; hasOthersWork: boolean }
  /** It is what klique pushed, on another base. Since that push the branch here has gained `unpushed`. */
  | { kind: 'lacks_newest'; unpushed: string[] }
  /** The same, but the branch here has been rewritten since, and may replace it. */
  | { kind: 'superseded' }
  | { kind: 'diverged' }
);

/** Null when the remote has nothing that the branch here never had. */
export async function readRemoteChange(
  op: RunWorktree,
  theirs: string | null,
  tip: string,
  trunk: Trunk,
): Promise<RemoteChange | null> {
  const { run, delivery } = op;
  const git = op.worktree.checkout;
  // While commits are off the branch, any copy of it would seem to hold all that it does.
  const isRewound = tasksOf(run, delivery).some(({ carried }) => carried);
  if (!theirs || isRewound || !(await isForeign(op, theirs, tip))) return null;
  const [ours, remote] = [await ownWorkOf(op, tip, trunk), await ownWorkOf(op, theirs, trunk)];
  const pushed = delivery.pushed && !(await lacksCommit(git, delivery.pushed)) ? delivery.pushed : null;
  const isRewritten = pushed !== null && !(await git.isAncestor(pushed, tip));
  const now = await compare(op, ours, remote);
  // A restack that is not pushed yet must not be undone.
  const holds = !now.lacks && (!isRewritten || (await git.isAncestor(ours.base, theirs)));
  if (holds && !(isRewritten && now.adds)) return { kind: 'holds_ours', theirs, hasOthersWork: now.adds };

  const since = pushed && (await compare(op, await ownWorkOf(op, pushed, trunk), remote));
  if (!pushed || !since || since.lacks || since.adds)
    return holds ? { kind: 'holds_ours', theirs, hasOthersWork: true } : { kind: 'diverged', theirs };
  if (isRewritten) return { kind: 'superseded', theirs };
  const added = await withoutMerges(op, await notIn(op, ours, pushed));
  if (!added) return { kind: 'diverged', theirs };
  return { kind: 'lacks_newest', theirs, unpushed: added.map(({ commit }) => commit) };
}

/** Whether the remote's branch has commits that the one here never had, or has lost some that a push would bring back. */
export async function isForeign(op: RunWorktree, theirs: string, tip: string): Promise<boolean> {
  const git = op.worktree.checkout;
  const { pushed } = op.delivery;
  if (theirs === pushed) return false;
  const isUnder = await git.isAncestor(theirs, tip);
  if (pushed && (await git.isAncestor(theirs, pushed))) return !isUnder || git.isAncestor(pushed, tip);
  if (isUnder) return false;
  return !(await readReflog(git, `refs/heads/${op.delivery.branch}`)).some(({ commit }) => commit === theirs);
}

export async function foreignCommits(op: RunWorktree, theirs: string, tip: string): Promise<KliqueError> {
  const git = op.worktree.checkout;
  const remote = remotesOf(op.run)?.push ?? '';
  const { branch, pushed } = op.delivery;
  const where = existsSync(op.worktree.path) ? ['-C', op.worktree.path] : [];
  const on = where.length > 0 ? '' : ` on ${branch}`;
  const command = (...args: string[]) => `\n    ${shellJoin(['git', ...where, ...args])}`;
  const listed = async (range: Range) => {
    const list = await describeCommits(git, range, 10);
    return list && `\n${indent(list, '    ')}`;
  };
  const pushOver = command('push', `--force-with-lease=${branch}:${theirs}`, remote, branch);
  if (pushed && (await git.isAncestor(theirs, pushed))) {
    const drop = (await git.isAncestor(pushed, tip))
      ? command('rebase', '--onto', theirs, pushed)
      : command('rebase', '-i', baseOf(op.run, op.delivery).commit);
    return new KliqueError(
      `Someone has taken commits off ${branch} on ${remote}, and klique does not put them back unasked.${await listed({ tip: pushed, not: [theirs] })}`,
      `To do without them, drop them here too${on}, then try again:${drop}\nTo put them back:${pushOver}`,
      1,
    );
  }
  // After a restack, a rebase on the remote's branch would take this one back to its old base.
  const isRestacked = pushed && (await git.isAncestor(pushed, theirs)) && !(await git.isAncestor(pushed, tip));
  const cure = isRestacked
    ? command('cherry-pick', `${pushed}..${theirs}`) + pushOver
    : command('pull', '--rebase', remote, branch);
  return new KliqueError(
    `${branch} on ${remote} has been changed by someone else, and klique never pushes over that.${await listed({ tip: theirs, not: pushed ? [tip, pushed] : [tip] })}`,
    `Take their work in${on}, then try again:${cure}`,
    1,
  );
}

/** Whether `theirs` lacks any work of `ours`, and whether it adds any. A rebased copy of a commit is the same work. */
async function compare(op: RunWorktree, ours: OwnWork, theirs: OwnWork): Promise<{ lacks: boolean; adds: boolean }> {
  const left = await workAmong(op, await notIn(op, theirs, ours.tip));
  let lacks = false;
  for (const commit of await workAmong(op, await notIn(op, ours, theirs.tip))) {
    const copy = left.find((other) => other.message.trim() === commit.message.trim());
    if (copy && (await makesSameChange(op, commit, copy))) left.splice(left.indexOf(copy), 1);
    else lacks = true;
  }
  return { lacks, adds: left.length > 0 };
}

async function notIn({ worktree }: RunWorktree, { tip, commits }: OwnWork, other: string): Promise<Commit[]> {
  const beyond = new Set(await listCommits(worktree.checkout, { tip, not: [other] }));
  return commits.filter(({ commit }) => beyond.has(commit));
}

async function workAmong(op: RunWorktree, commits: readonly Commit[]): Promise<Commit[]> {
  const work: Commit[] = [];
  for (const commit of commits) if (!(await resolvedNothing(op, commit))) work.push(commit);
  return work;
}

async function makesSameChange({ worktree }: RunWorktree, commit: Commit, copy: Commit): Promise<boolean> {
  const git = worktree.checkout;
  if ([commit, copy].some((one) => isMerge(one) || !one.parents)) return false;
  const linesOf = (one: Commit) => linesChanged(git, one.parents, one.commit);
  if ((await linesOf(commit)) === (await linesOf(copy))) return true;
  // A clean rebase changes the lines too, as when the base has renamed a file.
  const picked = await pickCommits(worktree, [commit.commit], copy.parents).catch(onConflict(() => null));
  return picked !== null && (await git.treeOf(picked)) === copy.tree;
}
