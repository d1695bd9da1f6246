import { copyFileSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative } from 'node:path';
import * as z from 'zod';
import { unlessRefused } from '../../errors.ts';
import type { Task as PlanTask } from '../../plan/model.ts';
import { loadPlan, type PlanFile } from '../../project/plans/load.ts';
import { planContext } from '../../project/plans/reading.ts';
import { findMovedPlan } from '../../project/trackers/moved-plan.ts';
import { GSD } from '../../project/trackers/records/gsd.ts';
import type { Marking } from '../../project/trackers/tracker.ts';
import { INDEXED_FORMATS, trackerFor } from '../../project/trackers/trackers.ts';
import { trackingPath, writeTracking } from '../../project/trackers/tracking-file.ts';
import { readStored, writeAtomic } from '../../system/files.ts';
import { changesBetween, isAbsent, readablePath } from '../../system/git/diff/diff.ts';
import { checkOutPaths } from '../../system/git/files.ts';
import { leavesSandbox } from '../../system/git/worktrees/sandboxed.ts';
import { placeWithin } from '../../system/within.ts';
import { someOf } from '../../text/words.ts';
import { isOpen } from '../../workflow/queries.ts';
import type { Task } from '../../workflow/state.ts';
import { expectOwnCommits } from '../../worktree/own-commits.ts';
import type { Workspace } from '../../worktree/workspace.ts';
import { baseOfTask, planTaskOf, type TaskWorktree } from '../loop/op.ts';

/** Progress that a plan keeps in files of the repository. It is written in the worktree, for the task's own commit. */

/** The keys of the unfinished tasks that the tracker in the worktree gives as done. */
export function closedOnBranch(op: TaskWorktree): string[] {
  return closedIn(op, planInWorktree(op)).map(({ key }) => key);
}

export async function markStarted(op: TaskWorktree): Promise<void> {
  const marking = markingOf(op);
  const files = marking && (await trackerFor(marking.plan.format)?.markStarted(marking));
  if (files) writeAtomic(ownFilesPath(op), JSON.stringify(files));
}

/** Their change is no work of the implementer's. */
export function progressFilesOf(op: TaskWorktree): string[] {
  return readStored(ownFilesPath(op), z.array(z.string())) ?? [];
}

/** Marks the task as done, and returns the tree with that in it. Safe to do twice. */
export async function markDone(op: TaskWorktree, workspace: Workspace, tree: string): Promise<string> {
  const marking = markingOf(op);
  const tracker = trackerFor(marking?.plan.format ?? null);
  if (!marking || (!tracker && !op.run.settings.tracking_file)) return tree;
  // A tracker's program may make a commit of its own.
  expectOwnCommits(op.worktree);
  await undoOtherMarks(op, workspace, tree);
  if (tracker && (await tracker.markDone(marking)).length === 0) {
    op.note(
      `Task ${op.task.address}: the branch lacks its tracker's file, so only klique's state says that it is done.`,
    );
  }
  if (op.run.settings.tracking_file) mirror(op, marking);
  return (await workspace.settle(baseOfTask(op), true)).tree;
}

/** An agent's word never makes a task done, and a mark on the branch would. */
async function undoOtherMarks(op: TaskWorktree, workspace: Workspace, tree: string): Promise<void> {
  const file = planInWorktree(op);
  const others = [...closedIn(op, file), ...goneFrom(op, file)].filter(({ key }) => key !== op.task.key);
  if (!file || others.length === 0) return;
  const base = baseOfTask(op);
  const watched = new Set([
    ...file.watched.map((path) => relative(op.worktree.path, path)),
    ...op.source().watched.map((path) => relative(op.run.repo, path)),
  ]);
  const changes = (await changesBetween(workspace.git, base, tree)).map((change) => ({
    path: readablePath(change.path),
    isNew: isAbsent(change.before),
    isGone: isAbsent(change.after),
  }));
  const edited = changes.filter(({ path, isNew }) => !isNew && watched.has(path));
  // A new file can close tasks too, as a GSD plan's summary does.
  const added = changes.filter(({ path, isNew }) => isNew && watched.has(path) && file.plan.format === GSD);
  if (edited.length + added.length === 0) return;
  // A move to completed/ or to an archive closes a task too, or takes the marks along.
  const gone = edited.filter(({ isGone }) => isGone).map(({ path }) => basename(path));
  const moved = changes.filter(({ path, isNew }) => isNew && gone.includes(basename(path)));
  const id = await workspace.save(base, await workspace.look(base), "the work with its agent's marks on other tasks");
  for (const { path } of [...moved, ...added]) rmSync(join(op.worktree.path, path), { force: true });
  const paths = edited.map(({ path }) => path);
  if (paths.length > 0) await checkOutPaths(workspace.git, base, paths);
  const addresses = someOf(
    others.map(({ address }) => address),
    5,
  );
  op.note(
    `Task ${op.task.address}: its agent had marked task ${addresses} as done, or removed it. klique undid that (saved as ${id}).`,
  );
}

function mirror(op: TaskWorktree, { plan, task: own }: Marking): void {
  const [run, worktree] = [op.run, op.worktree.path];
  const name = placeWithin(worktree, trackingPath(run.topic));
  // One that the person has not committed yet still holds their keys.
  if (!existsSync(join(worktree, name)) && existsSync(join(run.repo, name))) {
    mkdirSync(dirname(join(worktree, name)), { recursive: true });
    copyFileSync(join(run.repo, placeWithin(run.repo, name)), join(worktree, name));
  }
  const finished = new Set(run.tasks.flatMap((task) => (task.phase === 'done' && !task.stale ? task.address : [])));
  const isDone = ({ address }: PlanTask) => address === own.address || finished.has(address);
  const upcoming = run.tasks.find((task) => isOpen(task) && !task.extra && task.key !== op.task.key);
  const next = plan.tasks.find(({ address }) => address === upcoming?.address);
  const isGroupDone = (index: number) => {
    const tasks = plan.tasks.filter(({ group }) => group === index);
    return tasks.length > 0 && tasks.every(isDone);
  };
  writeTracking(worktree, {
    topic: run.topic,
    title: plan.title,
    planName: run.name,
    format: plan.format,
    gateMode: run.settings.task_gate_mode === 'auto' && !run.queue ? 'auto' : 'gated',
    forceAuto: run.auto_gate,
    currentPhase: plan.groups[(next ?? own).group ?? -1]?.id ?? null,
    currentTask: next?.id ?? null,
    completedPhases: plan.groups.flatMap(({ id }, index) => (isGroupDone(index) ? id : [])),
    completedTasks: plan.tasks.filter(isDone).map(({ id }) => id),
    isComplete: plan.tasks.every(isDone),
    today: today(),
  });
}

function today(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

function markingOf(op: TaskWorktree): Marking | null {
  const task = op.task.extra ? undefined : planTaskOf(op);
  if (!task) return null;
  const { path: worktree, runner } = op.worktree;
  const isLast = op.run.tasks.every(
    ({ key, phase, stale, extra }) => key === op.task.key || phase === 'done' || stale || extra,
  );
  return { worktree, name: op.run.name, plan: op.source().plan, task, isLast, runner };
}

/** Null when the plan keeps no progress, or the branch does not have it. */
function planInWorktree({ run, worktree, source }: TaskWorktree): PlanFile | null {
  if (source().plan.format === null || isAbsolute(run.name)) return null;
  const path = join(worktree.path, run.name);
  const place = findMovedPlan(path) ?? path;
  if (leavesSandbox(place)) return null;
  const context = { ...planContext(run.repo, run.flags, []), repo: worktree.path, topic: run.topic, shallow: true };
  return unlessRefused(() => loadPlan(place, context));
}

function closedIn({ run }: TaskWorktree, file: PlanFile | null): Task[] {
  const done = file?.plan.tasks.filter((task) => task.done) ?? [];
  const isClosed = (task: Task) => done.some(({ address, title }) => address === task.address && title === task.title);
  return run.tasks.filter((task) => task.phase !== 'done' && !task.stale && !task.extra && isClosed(task));
}

/** The open tasks that a plan which holds them all no longer has in those words. */
function goneFrom({ run }: TaskWorktree, file: PlanFile | null): Task[] {
  const titles = new Set(file?.plan.tasks.map(({ title }) => title));
  const holdsAll = file?.plan.format && !INDEXED_FORMATS.includes(file.plan.format);
  return holdsAll ? run.tasks.filter((task) => isOpen(task) && !task.extra && !titles.has(task.title)) : [];
}

function ownFilesPath({ worktree }: TaskWorktree): string {
  return join(dirname(worktree.folder), 'progress-files.json');
}
