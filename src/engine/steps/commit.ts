import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { KliqueError } from '../../errors.ts';
import { keepEvidence } from '../../store/evidence.ts';
import { readStored, writeAtomic } from '../../system/files.ts';
import { readTip, type Tip } from '../../system/git/commits/tip.ts';
import { splitTrailers, taskLabel, trailerValues, withTrailers } from '../../system/git/commits/trailers.ts';
import { type Git, IN_UTF8 } from '../../system/git/git.ts';
import { readHead, settleHead } from '../../system/git/head.ts';
import { gitFolderOf, stageTree } from '../../system/git/trees/private-index.ts';
import { withoutSetup } from '../../system/git/trees/setup-trees.ts';
import { runLocked } from '../../system/runner.ts';
import { MAX_COMMIT_LINE, SHORT_COMMIT_LINE } from '../../text/commit-line.ts';
import type { Result } from '../../workflow/events.ts';
import { overridesOf } from '../../workflow/task/overrides.ts';
import { commandOptions, fileOf, requireSuccess, tailOf } from '../../worktree/context.ts';
import { expectOwnCommits } from '../branches/moved-branch.ts';
import { baseOfTask, planTaskOf, type TaskOp } from '../loop/op.ts';
import { taskMessage } from './commit-message.ts';
import { leave } from './ends.ts';
import { requireNothingPrivate } from './misplaced.ts';
import { landedCommit, moveDelivery, requireAtBase, takeOffBranch } from './slot.ts';
import { markDone } from './tracker-progress.ts';
import { type Look, Workspace } from './workspace.ts';

const LEFT_BY_HOOK = 'what a commit hook left behind';

/** The tree that was checked, and the same with the task marked as done in its tracker. */
const landingSchema = z.object({ checked: z.string(), landed: z.string() });

/** Makes the task's one commit, as the user and with the repository's hooks, or finds that it has been made. */
export async function commit(op: TaskOp): Promise<Result> {
  const workspace = await Workspace.open(op);
  keepEvidence(op.home, op.run, op.task);
  const { git } = workspace;
  const base = baseOfTask(op);
  const { snapshot, standing } = op.task.work;
  const isOverridden = standing === 'overridden';

  if (op.task.work.slot) {
    const landed = await landedCommit(op);
    if (landed && (isOverridden || trailerValues(landed.message, 'Tree')[0] === snapshot?.tree)) {
      await leave(op);
      return { kind: 'committed', commit: landed.commit };
    }
    if (landed) await takeOffBranch(op);
    await requireAtBase(op);
  }

  const earlier = await readTip(git, op.branch);
  const claimed = earlier?.parents === base && hasLabel(op, earlier) && trailerValues(earlier.message, 'Tree')[0];
  const landing = readLanding(op);
  const landedOf = (checked: string) => (landing?.checked === checked ? landing.landed : checked);
  if (claimed && (isOverridden || claimed === snapshot?.tree)) return judgeCommit(op, workspace, landedOf(claimed));

  const { tree: found } = await workspace.assume(op.lease.takeFiles()).settle(base, true);
  const checked = isOverridden ? found : snapshot?.tree;
  if (!checked || (found !== checked && found !== landedOf(checked))) return { kind: 'tree_changed', by: 'person' };
  if (isOverridden) await requireNothingPrivate(op, found);
  const message = await taskMessage(op);
  const tree = await markDone(op, workspace, found);
  writeAtomic(landingPath(op), JSON.stringify({ checked, landed: tree }));
  expectOwnCommits(op);
  await stageTree(git, tree);
  workspace.freeze({ base, tree, what: LEFT_BY_HOOK, flag: null, onlyLitter: true });
  const options = commandOptions(op, git.folder, 'commit.log');
  // git writes this file only once pre-commit has passed.
  const draft = join(gitFolderOf(git.folder), 'COMMIT_EDITMSG');
  const attempt = (width: number) => {
    rmSync(draft, { force: true });
    return runLocked(['git', ...commitArguments(op, sealed(op, tree, message, width))], op.lock, options);
  };
  let width = MAX_COMMIT_LINE;
  let result = await attempt(width);
  const isMessageRefused = result.code === 1 && !result.timedOut && existsSync(draft);
  // No answer can change the trailers, so klique itself tries them shorter.
  if (isMessageRefused && sealed(op, tree, '', SHORT_COMMIT_LINE) !== sealed(op, tree, '', width)) {
    width = SHORT_COMMIT_LINE;
    result = await attempt(width);
  }
  await workspace.thaw();
  if (result.code === 0) return judgeCommit(op, workspace, tree, width);
  // git gives 1 when a hook refuses. Anything else, such as signing that fails, is nothing an agent can mend.
  if (result.code !== 1 || result.timedOut) requireSuccess('git commit', result, options);

  if (existsSync(draft)) {
    const isPlanned =
      !op.task.extra && Boolean(planTaskOf(op)?.commitMessage) && op.run.settings.commit_style === 'plan';
    return { kind: 'message_refused', message, isPlanned, tail: tailOf(options.logPath) };
  }

  // Many hooks mend the files and then refuse, to have the result looked at.
  const after = await treeAfterHooks(op, workspace, await workspace.look(base), tree, await git.run(['write-tree']));
  await workspace.rollBack(base, after, LEFT_BY_HOOK);
  if (after !== tree && !isOverridden) return { kind: 'tree_changed', by: 'hook', tree: after };
  return { kind: 'hook_refused', tail: tailOf(options.logPath), log: options.logPath };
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
  let tip = await requireTip(git, op.branch);
  const look = await workspace.look(base);
  const tree = await treeAfterHooks(op, workspace, look, checked, tip.tree);
  if (tree !== checked && op.task.work.standing !== 'overridden') {
    await settleHead(git, await readHead(git, op.branch), op.branch, base, tree);
    await workspace.rollBack(base, tree, LEFT_BY_HOOK);
    return { kind: 'tree_changed', by: 'hook', tree };
  }

  const found = splitTrailers(tip.message);
  const hasTrailers = [MAX_COMMIT_LINE, SHORT_COMMIT_LINE].some(
    (one) => found.trailers === splitTrailers(sealed(op, tree, '', one)).trailers,
  );
  if (tip.tree !== tree || tip.parents !== base || !hasTrailers) {
    // A hook staged set-up's files, dropped the trailers or added a commit. The hooks have had their say.
    const message = sealed(op, tree, (tip.parents === base && found.body.trim()) || (await taskMessage(op)), width);
    await settleHead(git, await readHead(git, op.branch), op.branch, base, tree);
    const options = commandOptions(op, git.folder, 'recommit.log');
    const argv = ['git', '-c', 'core.hooksPath=/dev/null', ...commitArguments(op, message)];
    requireSuccess('git commit', await runLocked(argv, op.lock, options), options);
    tip = await requireTip(git, op.branch);
  } else {
    workspace.assume(look);
  }
  // The next task starts from exactly this commit.
  await workspace.rollBack(tip.commit, tree, 'what was left beside the commit');
  if (op.task.work.slot) await moveDelivery(op, base, tip.commit);
  await leave(op);
  return { kind: 'committed', commit: tip.commit };
}

/** What the hooks made of the tree, in the files or only in the index. */
async function treeAfterHooks(op: TaskOp, { git, setup }: Workspace, files: Look, before: string, index: string) {
  return files.tree === before ? withoutSetup(git, index, baseOfTask(op), setup) : files.tree;
}

/** The message with the task's trailers. */
function sealed(op: TaskOp, tree: string, message: string, width: number): string {
  const { run, task } = op;
  const landing = readLanding(op);
  return withTrailers(
    message,
    { ...task, plan: run.name },
    landing?.landed === tree ? landing.checked : tree,
    overridesOf(task),
    width,
  );
}

function readLanding(op: TaskOp) {
  return readStored(landingPath(op), landingSchema);
}

function landingPath({ folder }: TaskOp): string {
  return join(dirname(folder), 'landing.json');
}

function commitArguments(op: TaskOp, message: string): string[] {
  writeFileSync(fileOf(op, 'message.txt'), message);
  // The user's commit.cleanup could strip every line that starts with #.
  return [
    ...IN_UTF8,
    'commit',
    '--quiet',
    '--allow-empty',
    '--cleanup=whitespace',
    '--file',
    fileOf(op, 'message.txt'),
  ];
}

function hasLabel({ run, task }: TaskOp, tip: Tip): boolean {
  return trailerValues(tip.message, 'Task').includes(taskLabel({ ...task, plan: run.name }));
}

async function requireTip(git: Git, branch: string): Promise<Tip> {
  const tip = await readTip(git, branch);
  if (tip) return tip;
  throw new KliqueError(`The branch ${branch} vanished during the commit.`, 'Retry to make it again.', 1);
}
