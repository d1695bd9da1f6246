import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { KliqueError } from '../../errors.ts';
import { maskLog, maskSecrets } from '../../secrets/mask.ts';
import { keepEvidence } from '../../store/evidence.ts';
import { commitStaged } from '../../system/git/commits/create.ts';
import { type Commit, readCommit } from '../../system/git/commits/log.ts';
import { splitTrailers, taskLabel, trailerValues, withTrailers } from '../../system/git/commits/trailers.ts';
import type { Git } from '../../system/git/git.ts';
import { readHead, settleHead } from '../../system/git/refs/head.ts';
import { writeTree } from '../../system/git/trees/objects.ts';
import { gitFolderOf, stageTree } from '../../system/git/trees/private-index.ts';
import { requireSuccess, tailOf } from '../../system/runner/failure.ts';
import { both } from '../../system/wait.ts';
import { MAX_COMMIT_LINE, SHORT_COMMIT_LINE } from '../../text/commit-line.ts';
import { describeOverride } from '../../wording/terms.ts';
import type { Result } from '../../workflow/events.ts';
import { overridesOf } from '../../workflow/task/overrides.ts';
import { commitWithHooks } from '../../worktree/hooks.ts';
import { expectOwnCommits } from '../../worktree/own-commits.ts';
import { withoutSetup } from '../../worktree/setup/trees.ts';
import type { Look, Workspace } from '../../worktree/workspace.ts';
import { baseOfTask, planTaskOf, type TaskOp } from '../loop/op.ts';
import { inspectUnchecked } from './checks/inspect.ts';
import { requireNothingDecrypted } from './checks/misplaced-files.ts';
import { taskMessage } from './commit-message.ts';
import { releaseTask } from './discard-and-halt.ts';
import { planFold } from './fold.ts';
import { readLanding, writeLanding } from './landing.ts';
import { openWorkspace } from './open-workspace.ts';
import { landedCommit, moveDelivery, requireAtBase, takeOffBranch } from './slot.ts';
import { markDone } from './tracker-progress.ts';

const LEFT_BY_HOOK = 'what a commit hook left behind';

/** Makes the task's one commit, as the user and with the repository's hooks, or finds that it has been made. */
export async function commit(op: TaskOp): Promise<Result> {
  const workspace = await openWorkspace(op);
  keepEvidence(op.home, op.run, op.task);
  const { git } = workspace;
  const base = baseOfTask(op);
  const { snapshot, standing } = op.task.work;
  const isOverridden = standing === 'overridden';

  if (op.task.work.slot) {
    const landed = await landedCommit(op);
    const isOfTheseFiles = landed && (isOverridden || trailerValues(landed.message, 'Tree')[0] === snapshot?.tree);
    // The task may have got other alerts or overrides since its commit landed, and the commit has to tell them.
    if (isOfTheseFiles && hasTrailers(op, landed, landed.tree)) return conclude(op, landed);
    if (landed) await takeOffBranch(op);
    await requireAtBase(op);
  }

  const { tip } = await readHead(git, op.worktree.branch);
  const earlier = tip && tip !== base ? await readCommit(git, tip) : null;
  const claimed = earlier?.parents === base && hasLabel(op, earlier) && trailerValues(earlier.message, 'Tree')[0];
  const landing = readLanding(op);
  const landedOf = (checked: string) => (landing?.checked === checked ? landing.landed : checked);
  if (claimed && (isOverridden || claimed === snapshot?.tree)) return judgeCommit(op, workspace, landedOf(claimed));

  if (!isOverridden) workspace.assumeThawed();
  const { tree: found } = await workspace.settle(base, true);
  const checked = isOverridden ? found : snapshot?.tree;
  if (!checked || (found !== checked && found !== landedOf(checked))) return { kind: 'tree_changed', by: 'person' };
  if (isOverridden) await requireNothingDecrypted(op, found);
  const alerted = isOverridden && (await inspectUnchecked(op, found));
  if (alerted) return alerted;
  const message = maskSecrets(await taskMessage(op));
  const tree = await markDone(op, workspace, found);
  writeLanding(op, { checked, landed: tree });
  expectOwnCommits(op.worktree);
  await stageTree(git, tree);
  workspace.freeze({ base, tree, what: LEFT_BY_HOOK, flag: null, onlyLitter: true });
  // git writes this file only once pre-commit has passed.
  const draft = join(gitFolderOf(git.folder), 'COMMIT_EDITMSG');
  const attempt = (width: number) => {
    rmSync(draft, { force: true });
    return commitWithHooks(op.worktree, withTaskTrailers(op, tree, message, width), 'commit.log');
  };
  let width = MAX_COMMIT_LINE;
  let result = await attempt(width);
  const isMessageRefused = result.code === 1 && !result.timedOut && existsSync(draft);
  // No answer can change the trailers, so klique itself tries them shorter.
  if (isMessageRefused && withTaskTrailers(op, tree, '', SHORT_COMMIT_LINE) !== withTaskTrailers(op, tree, '', width)) {
    width = SHORT_COMMIT_LINE;
    result = await attempt(width);
  }
  maskLog(result.log, git.folder);
  await workspace.thaw();
  if (result.code === 0) return judgeCommit(op, workspace, tree, width);
  // git gives 1 when a hook refuses. Anything else, such as signing that fails, is nothing an agent can mend.
  if (result.code !== 1 || result.timedOut) requireSuccess('git commit', result);

  if (existsSync(draft)) {
    const isPlanned =
      !op.task.extra && Boolean(planTaskOf(op)?.commitMessage) && op.run.settings.commit_style === 'plan';
    return { kind: 'message_refused', message, isPlanned, tail: tailOf(result.log) };
  }

  // Many hooks mend the files and then refuse, to have the result looked at.
  const after = await treeAfterHooks(op, workspace, await workspace.look(base), tree, await writeTree(git));
  await workspace.rollBack(base, after, LEFT_BY_HOOK);
  if (after !== tree && !isOverridden) return { kind: 'tree_changed', by: 'hook', tree: after };
  return { kind: 'hook_refused', tail: tailOf(result.log), log: result.log };
}

/** The commit is on the branch. It stays only if the hooks left it as it was checked. */
async function judgeCommit(
  op: TaskOp,
  workspace: Workspace,
  checked: string,
  width = MAX_COMMIT_LINE,
): Promise<Result> {
  const { git } = workspace;
  const base = baseOfTask(op);
  let [tip, look] = await both(requireTip(git, op.worktree.branch), workspace.look(base));
  const tree = await treeAfterHooks(op, workspace, look, checked, tip.tree);
  if (tree !== checked && op.task.work.standing !== 'overridden') {
    await settleHead(git, await readHead(git, op.worktree.branch), op.worktree.branch, base, tree);
    await workspace.rollBack(base, tree, LEFT_BY_HOOK);
    return { kind: 'tree_changed', by: 'hook', tree };
  }

  const found = splitTrailers(tip.message);
  if (tip.tree !== tree || tip.parents !== base || !hasTrailers(op, tip, tree)) {
    // A hook staged set-up's files, dropped the trailers or added a commit. The hooks have had their say.
    const message = withTaskTrailers(
      op,
      tree,
      (tip.parents === base && found.body.trim()) || maskSecrets(await taskMessage(op)),
      width,
    );
    await settleHead(git, await readHead(git, op.worktree.branch), op.worktree.branch, base, tree);
    requireSuccess('git commit', await commitStaged(git, op.worktree.runner, message, 'recommit.log', false));
    tip = await requireTip(git, op.worktree.branch);
  } else {
    workspace.assume(look);
  }
  // The next task starts from exactly this commit.
  await workspace.rollBack(tip.commit, tree, 'what was left beside the commit');
  if (op.task.work.slot) await moveDelivery(op, base, tip.commit);
  return conclude(op, tip);
}

/** Also works out whether some of the task's change belongs in earlier commits. */
async function conclude(op: TaskOp, made: Commit): Promise<Result> {
  await releaseTask(op);
  const fold = await planFold(op, made);
  return { kind: 'committed', commit: made.commit, ...(fold && { fold }) };
}

/** What the hooks made of the tree, in the files or only in the index. */
async function treeAfterHooks(op: TaskOp, { git, setup }: Workspace, files: Look, before: string, index: string) {
  return files.tree === before ? withoutSetup(git, index, baseOfTask(op), setup) : files.tree;
}

/** The message with the task's trailers. */
function withTaskTrailers(op: TaskOp, tree: string, message: string, width: number): string {
  const { run, task } = op;
  const landing = readLanding(op);
  return withTrailers(
    message,
    { ...task, plan: run.name },
    landing?.landed === tree ? landing.checked : tree,
    overridesOf(task).map(describeOverride),
    width,
    task.alerts,
  );
}

function hasTrailers(op: TaskOp, { message }: Commit, tree: string): boolean {
  const { trailers } = splitTrailers(message);
  return [MAX_COMMIT_LINE, SHORT_COMMIT_LINE].some(
    (width) => trailers === splitTrailers(withTaskTrailers(op, tree, '', width)).trailers,
  );
}

function hasLabel({ run, task }: TaskOp, tip: Commit): boolean {
  return trailerValues(tip.message, 'Task').includes(taskLabel({ ...task, plan: run.name }));
}

async function requireTip(git: Git, branch: string): Promise<Commit> {
  const tip = await readCommit(git, `refs/heads/${branch}`);
  if (tip) return tip;
  throw new KliqueError(`The branch ${branch} vanished during the commit.`, 'Retry to make it again.', 1);
}
