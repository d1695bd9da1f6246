import { existsSync, rmdirSync } from 'node:fs';
import { orElse } from '../../errors.ts';
import { commitTree } from '../../system/git/commits/create.ts';
import { changedPaths, changesBetween } from '../../system/git/diff/diff.ts';
import { deleteRef, moveBranch } from '../../system/git/refs/refs.ts';
import { pinObjects, unpinTree } from '../../system/git/refs/saved.ts';
import { editTree } from '../../system/git/trees/private-index.ts';
import { removeWorktree } from '../../system/git/worktrees/commands.ts';
import type { Result } from '../../workflow/events.ts';
import type { GivenWork } from '../../workflow/state.ts';
import { stopExpectingCommits } from '../../worktree/own-commits.ts';
import { pinSetup, writeSetup } from '../../worktree/setup/record.ts';
import type { Workspace } from '../../worktree/workspace.ts';
import { type TaskOp, taskTag } from '../loop/op.ts';
import { stopAgent } from './agent/stop-agent.ts';
import { openWorkspace } from './open-workspace.ts';

// The first and the last op of `klique review`.

/** Set-up runs on the given files, as in a fresh clone of them. They then become uncommitted work on the base. */
export async function beginReview(op: TaskOp, { base, commit, tree }: GivenWork): Promise<Result> {
  const { checkout, branch } = op.worktree;
  await pinObjects(checkout, taskTag(op), [base.commit, commit, tree]);
  if (!existsSync(op.worktree.path)) {
    const start = await commitTree(checkout, tree, [base.commit], 'The work under review');
    await moveBranch(checkout, branch, start, await checkout.tipOf(branch), 'klique: start of the review');
  }
  const workspace = await disownEdits(op, await openWorkspace(op), base.commit, tree);
  const found = await workspace.look(await workspace.git.idOf('HEAD'));
  await workspace.place(base.commit, tree, found.tree);
  stopExpectingCommits(op.worktree);
  return { kind: 'begun', base: base.commit };
}

/** What set-up did to a file of the change would count as a part of that, so it is left out of the record, and undone. */
async function disownEdits(op: TaskOp, workspace: Workspace, base: string, tree: string): Promise<Workspace> {
  const { git, setup } = workspace;
  const own = await changedPaths(git, base, tree);
  const edits = (await changesBetween(git, setup.before, setup.after)).filter(({ path }) => own.has(path));
  if (edits.length === 0) return workspace;
  const record = {
    ...setup,
    after: await editTree(
      git,
      setup.after,
      edits.map(({ path, before }) => ({ path, ...before })),
    ),
  };
  await pinSetup(git, op.worktree.setupPin, record);
  writeSetup(op.worktree.path, record);
  return openWorkspace(op);
}

/** The worktree holds only a copy, so nothing is saved. */
export async function clearReview(op: TaskOp): Promise<Result> {
  const { checkout, path, branch, setupPin } = op.worktree;
  await stopAgent(op);
  await op.agent.host.kill();
  await removeWorktree(checkout, path);
  orElse(() => rmdirSync(op.run.worktrees), null);
  if (await checkout.tipOf(branch)) await deleteRef(checkout, `refs/heads/${branch}`);
  for (const pin of [taskTag(op), setupPin]) await unpinTree(checkout, pin);
  return { kind: 'discarded' };
}
