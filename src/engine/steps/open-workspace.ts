import { basename, dirname, join } from 'node:path';
import { readIfPresent, writeAtomic } from '../../system/files.ts';
import { foldersIn } from '../../system/folders.ts';
import { type Head, readHead } from '../../system/git/refs/head.ts';
import { pinnedTree } from '../../system/git/refs/saved.ts';
import { scratchFolderOf } from '../../system/git/trees/private-index.ts';
import { isStarted } from '../../system/runner/launcher.ts';
import type { Pane } from '../../system/tmux/session.ts';
import { START_AGAIN } from '../../wording/terms.ts';
import { labelOf } from '../../workflow/delivery/deliveries.ts';
import { nameOf } from '../../workflow/queries.ts';
import { writeSetup } from '../../worktree/setup/record.ts';
import { ensureWorktree, type Setup } from '../../worktree/setup/setup.ts';
import { type WorkOwner, Workspace } from '../../worktree/workspace.ts';
import { BranchMoved, followMove, wasMovedByPerson } from '../branches/moved-branch.ts';
import { claimBranch, readyBranch } from '../branches/ready-branch.ts';
import { type Op, type RunFacts, type RunWorktree, taskTag, whileSettingUp } from '../loop/op.ts';
import { stopAgent } from './agent/stop-agent.ts';

/** Ends the task's agent, sees that the worktree is there, and finishes whatever an interrupted op left to do. */
export async function openWorkspace(op: Op, seen?: Pane | null): Promise<Workspace> {
  const { worktree } = op;
  const { git } = worktree;
  await stopAgent(op, seen);
  const { setup, isNew } = await ensureWorktree(worktree, setupOf(op));
  const workspace = new Workspace(worktree, setup, ownerOf(op));
  const { base, snapshot, replayed } = op.task?.work ?? {};
  const head = await readHead(git, worktree.branch);
  // Off the branch, this worktree does not keep anybody else from checking it out.
  if (!head.isOnBranch) await claimBranch(op);
  const hasMoved = !workspace.isFrozen && (await wasMovedByPerson(op, git, head.tip));

  if (isNew && base) {
    workspace.note('its worktree had been deleted, and is made again as it was last checked.');
    const tree = await lastTree(op, workspace, base, head, snapshot?.tree);
    if (tree && hasMoved) await workspace.detachAt(base, tree);
    else if (tree) workspace.freeze({ base, tree, what: null, flag: null });
  }
  // This follows the freeze, so that a crash cannot leave a worktree that looks ready and lacks the work.
  if (isNew) writeSetup(worktree.path, setup);
  if (hasMoved && head.tip) throw new BranchMoved(head.tip, await followMove(op, git, head.tip));
  await workspace.thaw();

  const [notePath, note] = [join(scratchFolderOf(worktree.path), 'replayed'), `${op.key} ${replayed?.op}`];
  if (base && replayed && readIfPresent(notePath) !== note) {
    // The note is not synced. An agent's start shows as well that the replay is in the files, with its work on top.
    if (!isNew && !hasAgentStartedSince(op, replayed.op)) await workspace.place(base, replayed.tree, replayed.from);
    writeAtomic(notePath, note);
  }
  return workspace;
}

export function setupOf(op: Op): Setup {
  const { settings, approved, worktrees } = op.run;
  return {
    commands: settings.setup.filter((command) => approved.includes(command)),
    ...(op.task && !op.run.review && !op.run.tasks.some(({ commit }) => commit) && { cure: START_AGAIN }),
    base: op.task?.work.base ?? op.delivery.tip,
    tree: op.task?.work.snapshot?.tree,
    siblings: foldersIn(worktrees).filter((folder) => folder !== op.worktree.path),
    around: (act) => (settings.setup.length > 0 ? whileSettingUp(op, act) : act()),
    readyBranch: () => readyBranch(op),
  };
}

function ownerOf(op: RunFacts): WorkOwner {
  const { task } = op;
  if (!task) return { subject: labelOf(op.delivery), title: labelOf(op.delivery), pin: taskTag(op), task };
  const { base, snapshot, step } = task.work;
  const known = { base, tree: snapshot?.tree, isCommitting: step.kind === 'commit' };
  return { subject: `Task ${task.address}`, title: nameOf(task), pin: taskTag(op), task: known };
}

/** What a new worktree is to hold. Work whose checks never ended is in no state, and only its pin has it. */
async function lastTree(op: RunFacts, workspace: Workspace, base: string, head: Head, named: string | undefined) {
  // A new clone in the same place has none of the work.
  const checked = (named && (await workspace.git.resolve(`${named}^{tree}`))) || undefined;
  if (named && !checked) workspace.note('the repository no longer has that work.');
  const tree = await pinnedTree(workspace.git, taskTag(op));
  if (!tree || tree === checked) return checked;
  if (op.task?.work.step.kind === 'check') return tree;
  // It may be a replay's, for another base. The next check would pin another tree over it.
  const id = await workspace.save(base, { head, tree }, 'its work when its worktree was deleted');
  workspace.note(`the work that was being checked then is saved: klique recover ${id}`);
  return checked;
}

function hasAgentStartedSince({ worktree }: RunWorktree, op: number): boolean {
  const isLater = (attempt: string) => Number.parseInt(basename(attempt), 10) > op;
  return foldersIn(dirname(worktree.folder)).some((attempt) => isLater(attempt) && isStarted(attempt));
}
