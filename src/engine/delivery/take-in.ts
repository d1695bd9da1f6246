import { countCommits } from '../../system/git/commits/log.ts';
import { saveCommit } from '../../system/git/refs/saved.ts';
import { count } from '../../text/words.ts';
import type { TakenIn } from '../../workflow/events.ts';
import { baseOf } from '../../workflow/queries.ts';
import type { Workspace } from '../../worktree/workspace.ts';
import { type Op, taskTag } from '../loop/op.ts';
import { ownWorkOf } from './own-work.ts';
import { pushedTip, readTrunk } from './remote.ts';
import { readRemoteChange } from './remote-change.ts';

/** Moves the branch to the remote's if that holds all its work. Returns its commit, and what the state has to learn. */
export async function takeInRemote(
  op: Op,
  workspace: Workspace,
  tip: string,
): Promise<{ tip: string; taken?: TakenIn }> {
  const { run, delivery } = op;
  const theirs = delivery.pushed && !delivery.replaying && (await pushedTip(op, delivery.branch));
  if (!theirs || theirs === delivery.pushed) return { tip };
  const trunk = await readTrunk(op);
  // They are the same if a try before a crash has moved the branch.
  if (theirs !== tip) {
    if ((await readRemoteChange(op, theirs, tip, trunk))?.kind !== 'holds_ours') return { tip };
    await takeIn(op, workspace, tip, theirs);
  }
  const base = { name: baseOf(run, delivery).name, commit: (await ownWorkOf(op, theirs, trunk)).base };
  return { tip: theirs, taken: { base, pushed: theirs } };
}

/** Moves the branch to a commit that has the remote's work, and says so. */
export async function takeIn(op: Op, workspace: Workspace, from: string, to: string): Promise<void> {
  const { branch } = op.delivery;
  const { git } = workspace;
  const isRebased = !(await git.isAncestor(from, to));
  const saved = isRebased && (await saveCommit(git, taskTag(op), `${branch} before the remote's was taken in`, from));
  await workspace.moveTo(from, to);
  op.note(
    saved
      ? `${branch} has been rebased on the remote, and klique goes on from there. To get the old one back: klique recover ${saved}`
      : `${branch} has taken in ${count(await countCommits(git, { tip: to, not: [from] }), 'commit')} from the remote.`,
  );
}
