import { closeSync, copyFileSync, existsSync, lstatSync, mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Git } from '../../git/git.ts';
import { copyLocalFiles } from '../../git/local-files.ts';
import { stampOf } from '../../shell/files.ts';
import { entriesOf, statsOf } from '../../shell/folders.ts';
import { isAsGivenBack } from '../../shell/lent-files.ts';
import { PLANS_FOLDER } from '../../store/discovery.ts';
import { planPathOf } from '../../store/drafts.ts';
import { count } from '../../text/words.ts';
import { tasksJsonPath } from '../../trackers/tasks-json.ts';
import { placeWithin } from '../../trackers/text-file.ts';
import { addDetachedWorktree, dropWorktree } from '../add-worktree.ts';
import { takeLock } from '../site.ts';
import type { PlannerJob } from './job.ts';

/** A worktree of HEAD on no branch. A planner only reads the code, so neither hooks nor set-up commands run. */
export async function makeWorktree(job: PlannerJob): Promise<void> {
  const { folder, order, worktree, env, abort } = job;
  const { repo, timeoutMs } = order;
  const checkout = new Git(repo, env);
  const note = (text: string) => job.save({}, text);
  await removeWorktree(job);
  await locked(job, abort, (lock) => {
    const place = { home: folder.home, repo, worktree, branch: '', folder: folder.path() };
    return addDetachedWorktree({ ...place, env, lock, timeoutMs, abort, note }, worktree, order.commit);
  });
  await copyLocalFiles(checkout, worktree);
  for (const path of order.source?.files ?? []) copyFile(join(repo, path), join(worktree, placeWithin(worktree, path)));
  mkdirSync(dirname(join(worktree, placeWithin(worktree, planPathOf(order.feature)))), { recursive: true });
  const known = [...plansIn(worktree), ...(await uncommitted(job))];
  job.save({ before: Object.fromEntries(known.map((path) => [path, stampOf(join(worktree, path))])) });
}

/** The plans that the planner has added, from the worktree's root. git may be told to ignore them. */
function newPlans({ worktree, progress: { before } }: PlannerJob): string[] {
  return before ? plansIn(worktree).filter((path) => !(path in before)) : [];
}

/** The plan that counts: the one that was asked for, else the only new one. */
export function chosenPlan(job: PlannerJob): string | undefined {
  const plans = newPlans(job);
  return plans.length === 1 ? plans[0] : plans.find((path) => path === planPathOf(job.order.feature));
}

/** The planner is asked for one file. Whatever else it wrote stays out of the checkout, but is not lost. */
export async function keepOtherFiles(job: PlannerJob): Promise<void> {
  const { worktree, folder, progress } = job;
  if (!progress.before || !existsSync(join(worktree, '.git'))) return;
  const plan = chosenPlan(job);
  const taken = plan ? [plan, tasksJsonPath(plan)] : [];
  const others = [...new Set([...newPlans(job), ...(await uncommitted(job))])].filter(
    (path) =>
      !taken.includes(path) &&
      progress.before?.[path] !== stampOf(join(worktree, path)) &&
      !isAsGivenBack(worktree, path),
  );
  const kept = others.filter((path) => copyFile(join(worktree, path), join(folder.leftovers, path)));
  if (kept.length > 0)
    job.save({}, `The planner wrote ${count(kept.length, 'other file')}, kept in ${folder.leftovers}`);
}

export function removeWorktree(job: PlannerJob): Promise<void> {
  return locked(job, new AbortController().signal, async () => {
    await dropWorktree(new Git(job.order.repo, job.env), job.worktree);
    await rm(dirname(job.worktree), { recursive: true, force: true });
  });
}

async function locked(job: PlannerJob, abort: AbortSignal, use: (lock: number) => Promise<void>): Promise<void> {
  const lock = await takeLock(job.folder.path('worktree.lock'), job.order.timeoutMs, abort, (text) =>
    job.save({}, text),
  );
  await use(lock).finally(() => closeSync(lock));
}

function plansIn(worktree: string): string[] {
  return entriesOf(join(worktree, PLANS_FOLDER))
    .map(({ name }) => planPathOf(name))
    .filter((path) => statsOf(join(worktree, path))?.isFile());
}

/** Against the commit that it began at, since an agent may commit though it is told not to. */
async function uncommitted({ worktree, env, order }: PlannerJob): Promise<string[]> {
  const git = new Git(worktree, env);
  const changed = await git.list(['diff', '-z', '--name-only', '--no-renames', order.commit, '--']);
  return [...changed, ...(await git.list(['ls-files', '-z', '--others', '--exclude-standard']))];
}

function copyFile(from: string, to: string): boolean {
  if (!existsSync(from) || !lstatSync(from).isFile()) return false;
  mkdirSync(dirname(to), { recursive: true });
  copyFileSync(from, to);
  return true;
}
