import { copyFileSync, existsSync, lstatSync, mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { PLANS_FOLDER } from '../../project/plans/discovery.ts';
import { tasksJsonPath } from '../../project/trackers/tasks-json/tasks-json.ts';
import { planPathOf } from '../../store/drafts.ts';
import { stampOf } from '../../system/files.ts';
import { entriesOf, statsOf } from '../../system/folders.ts';
import { editedSince, listFiles } from '../../system/git/files.ts';
import { Git } from '../../system/git/git.ts';
import { removeWorktree } from '../../system/git/worktrees/commands.ts';
import { isAsRestored } from '../../system/injected-files.ts';
import { atEntry, placeWithin, staysWithin } from '../../system/within.ts';
import { count } from '../../text/words.ts';
import { addDetachedWorktree } from '../../worktree/create.ts';
import { copyLocalFiles } from '../../worktree/setup/local-files.ts';
import { withLease } from '../../worktree/worktree.ts';
import type { PlannerContext } from './context.ts';
import { putPlanInWorktree, revisedFiles } from './revised-files.ts';

/** A worktree of HEAD on no branch. A planner only reads the code, so neither hooks nor set-up commands run. */
export async function makeWorktree(planner: PlannerContext): Promise<void> {
  const { order } = planner;
  const { repo, path: worktree } = planner.worktree;
  await clearWorktree(planner);
  await withLease(lockPath(planner), planner.worktree, async (leased) => {
    await addDetachedWorktree(leased, worktree, order.commit);
    await copyLocalFiles(leased.checkout, worktree);
  });
  for (const path of order.source?.files ?? []) copyFile(join(repo, path), join(worktree, placeWithin(worktree, path)));
  if (order.revision) putPlanInWorktree(planner, order.revision);
  else mkdirSync(dirname(join(worktree, placeWithin(worktree, planPathOf(order.feature)))), { recursive: true });
  const known = [...plansIn(worktree), ...(await uncommitted(planner))];
  planner.save({ before: Object.fromEntries(known.map((path) => [path, stampOf(join(worktree, path))])) });
}

/** The plans that the planner has added, from the worktree's root. git may be told to ignore them. */
function newPlans({ worktree, progress: { before } }: PlannerContext): string[] {
  return before ? plansIn(worktree.path).filter((path) => !(path in before)) : [];
}

/** The plan that counts: the one that was asked for, else the only new one. */
export function chosenPlan(planner: PlannerContext): string | undefined {
  const plans = newPlans(planner);
  return plans.length === 1 ? plans[0] : plans.find((path) => path === planPathOf(planner.order.feature));
}

/** The planner is asked for one file. Whatever else it wrote stays out of the checkout, but is not lost. */
export async function keepOtherFiles(planner: PlannerContext): Promise<void> {
  const { folder, progress } = planner;
  const worktree = planner.worktree.path;
  if (!progress.before || !existsSync(join(worktree, '.git'))) return;
  const plan = chosenPlan(planner);
  const { revision } = planner.order;
  const taken = revision
    ? revisedFiles(planner, revision).map(({ copy }) => copy)
    : plan
      ? [plan, tasksJsonPath(plan)]
      : [];
  const others = [...new Set([...newPlans(planner), ...(await uncommitted(planner))])].filter(
    (path) =>
      !taken.includes(path) &&
      progress.before?.[path] !== stampOf(join(worktree, path)) &&
      !isAsRestored(worktree, path),
  );
  const kept = others.filter((path) => atEntry(worktree, path, (from) => copyFile(from, join(folder.leftovers, path))));
  if (kept.length > 0)
    planner.save({}, `The planner wrote ${count(kept.length, 'other file')}, kept in ${folder.leftovers}`);
}

/** It also runs once the client has gone. */
export function clearWorktree(planner: PlannerContext): Promise<void> {
  return withLease(
    lockPath(planner),
    { ...planner.worktree, abort: new AbortController().signal },
    async ({ checkout, path }) => {
      await removeWorktree(checkout, path);
      await rm(dirname(path), { recursive: true, force: true });
    },
  );
}

function lockPath({ folder }: PlannerContext): string {
  return folder.path('worktree.lock');
}

function plansIn(worktree: string): string[] {
  return entriesOf(join(worktree, PLANS_FOLDER))
    .map(({ name }) => planPathOf(name))
    .filter((path) => statsOf(join(worktree, path))?.isFile() && staysWithin(worktree, path));
}

/** Against the commit that it began at, since an agent may commit though it is told not to. */
async function uncommitted({ worktree, order }: PlannerContext): Promise<string[]> {
  const git = new Git(worktree.path, worktree.env);
  return [...(await editedSince(git, order.commit)), ...(await listFiles(git, 'new'))];
}

function copyFile(from: string, to: string): boolean {
  if (!existsSync(from) || !lstatSync(from).isFile()) return false;
  mkdirSync(dirname(to), { recursive: true });
  copyFileSync(from, to);
  return true;
}
