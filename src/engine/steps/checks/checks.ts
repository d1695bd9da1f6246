import { changesBetween, digestOf, readablePath } from '../../../system/git/diff/diff.ts';
import { pinObjects, pinTree } from '../../../system/git/refs/saved.ts';
import { beforeReplay } from '../../../system/git/trees/dropped-edits.ts';
import { both } from '../../../system/wait.ts';
import type { Result } from '../../../workflow/events.ts';
import type { TaskSnapshot } from '../../../workflow/state.ts';
import { inspectionSettings } from '../../../workflow/task/alerts.ts';
import { type Check, checksOf, projectChecks } from '../../../workflow/task/checks.ts';
import { findObstacles } from '../../../worktree/obstacles.ts';
import type { Workspace } from '../../../worktree/workspace.ts';
import { baseOfTask, type TaskOp, taskTag } from '../../loop/op.ts';
import { warnOfStrayWork } from '../agent/stray-work.ts';
import { openWorkspace } from '../open-workspace.ts';
import { progressFilesOf } from '../tracker-progress.ts';
import { format } from './format.ts';
import { inspectChange } from './inspect.ts';
import { findMisplaced } from './misplaced-files.ts';
import { passedBefore } from './passed-before.ts';
import { runChecks } from './run-checks.ts';

const MAX_LISTED_FILES = 30;

export async function checkBase(op: TaskOp): Promise<Result> {
  const workspace = await openWorkspace(op);
  const base = baseOfTask(op);
  const { tree } = await workspace.look(base);
  const { extra, checks: own } = op.task;
  const checks = extra ? own.map((command): Check => ({ command, scope: 'task' })) : projectChecks(op.run);
  const all = await runChecks(op, workspace, { base, tree }, checks);
  return { kind: 'base_checked', checks: all.map(({ result }) => result) };
}

export async function checkTask(op: TaskOp): Promise<Result> {
  const { run, task, delivery } = op;
  let workspace = await openWorkspace(op);
  let found = await readChange(op, workspace);
  let unformatted: string[] = [];
  if (run.settings.format.length > 0 && found.obstacles.length === 0 && found.snapshot.file_count > 0) {
    ({ workspace, unformatted } = await format(op, workspace, found.snapshot.tree));
    found = await readChange(op, workspace);
  }
  const { snapshot, changes } = found;
  const { tree } = snapshot;
  const obstacles = [...found.obstacles, ...(run.review ? [] : await findMisplaced(op, changes))];
  await warnOfStrayWork(op, snapshot.file_count === 0);
  const goesBack = obstacles.length > 0 || (snapshot.file_count === 0 && task.writes_files);
  const counts = ({ scope }: Check) => scope === 'task' || delivery.deferred === null;
  const wanted = goesBack ? [] : checksOf(run, task);
  const known = passedBefore(op, tree, wanted);
  if (known) op.note(`Task ${task.address}: its checks have passed on these very files, so they do not run again.`);
  const all = known ?? (await runChecks(op, workspace, { base: baseOfTask(op), tree }, wanted, { mayRepeat: counts }));
  const mayRun = !goesBack && all.every(({ result }) => result.passed || !counts(result));
  return {
    kind: 'checked',
    snapshot,
    obstacles,
    unformatted,
    ...(await inspectChange(op, { tree, changes }, all, mayRun)),
  };
}

/** The task's change, and whatever keeps it from being checked. */
async function readChange(op: TaskOp, workspace: Workspace) {
  const { git, setup } = workspace;
  const { snapshot: last, replayed } = op.task.work;
  const [base, pin] = [baseOfTask(op), taskTag(op)];
  const { head, tree, nested } = await workspace.settle(base);
  // Reviews, and tasks that run ahead, still name the last snapshot once this one has its pin.
  const pinning = pinObjects(git, pin, [base, last?.tree]).then(() => pinTree(git, pin, tree));
  const found = { nested, tree, base, replayed, unfinished: head.unfinished, dirtyBefore: setup.dirty };
  const looking = changesBetween(git, base, tree).then(async (changes) => ({
    changes,
    obstacles: await findObstacles(git, { ...found, changes, replayPin: beforeReplay(pin) }),
  }));
  const [{ changes, obstacles }] = await both(looking, pinning);
  const own = progressFilesOf(op);
  const paths = changes.map(({ path }) => readablePath(path)).filter((path) => !own.includes(path));
  const digest = digestOf(changes);
  const snapshot: TaskSnapshot = {
    tree,
    digest,
    inspected_with: inspectionSettings(op.run),
    files: paths.slice(0, MAX_LISTED_FILES),
    file_count: paths.length,
  };
  return { snapshot, changes, obstacles };
}
