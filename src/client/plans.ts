import { resolve } from 'node:path';
import { KliqueError } from '../errors.ts';
import { groupLabel } from '../plan/group-label.ts';
import { planJson } from '../plan/json.ts';
import type { ReadOptions } from '../plan/model.ts';
import { loadConfig } from '../project/config/load.ts';
import type { Config } from '../project/config/schema.ts';
import {
  candidatesByFolder,
  type DiscoveryContext,
  discoverPlans,
  PLANS_FOLDER,
  plansAmong,
} from '../project/plans/discovery.ts';
import { loadPlan, type PlanFile } from '../project/plans/load.ts';
import { findPlan } from '../project/plans/lookup.ts';
import { planName } from '../project/plans/name.ts';
import { folderOfPlan } from '../project/plans/package-folder.ts';
import { checkoutOf } from '../system/git/checkout.ts';
import { placeIn } from '../system/paths.ts';
import { type Context, toolEnv } from './context.ts';
import { graphOf } from './plan-graph.ts';
import { canonical, type Project } from './project.ts';

export type NamedPlan = PlanFile & { name: string };

/** The plans that have tasks, newest first, and why some files could not be read. It needs no repository. */
export async function listPlans(context: Context) {
  const { discovery } = await findCheckout(context);
  const problems: string[] = [];
  const onProblem = ({ message }: KliqueError) => problems.push(message);
  const plans = [...discoverPlans({ ...discovery, shallow: true, onProblem })].map(({ path, plan, modifiedMs }) => ({
    path: planName(path, discovery.repo),
    title: plan.title,
    tasks: plan.tasks.length,
    done: plan.tasks.filter(({ done }) => done).length,
    modified: new Date(modifiedMs).toISOString(),
  }));
  return { plans, problems };
}

export type PlanReading = Awaited<ReturnType<typeof readPlan>>;

/** `klique plan show`. With `byGroup`, a checklist's groups are its tasks. */
export async function readPlan(context: Context, typed: string | undefined, byGroup: boolean) {
  const { name, plan, folder } = (await planHere(context, typed, byGroup ? { unit: 'group', optional: false } : {}))
    .file;
  const json = planJson(plan);
  const graph = graphOf(plan, ({ done }) => !done);
  const tasks = json.tasks.map((task, index) => Object.assign(task, graph[index]));
  return {
    name,
    plan: { ...json, tasks, ...(folder && { folder }) },
    groupLabels: plan.groups.map(groupLabel),
    isItemList: plan.tasks.some(({ boxes, text }) => boxes && !text.startsWith('#')),
    optionalLeftOut: plan.optionalLeftOut ?? 0,
  };
}

/** The plan named, else the newest, as written: `folder` is what a new run would take it from. It needs no repository. */
export async function planHere(
  context: Context,
  typed: string | undefined,
  options: ReadOptions,
): Promise<{ file: NamedPlan; repo: string; config: Config }> {
  const { discovery, config } = await findCheckout(context);
  const { repo, from } = discovery;
  const path =
    typed === undefined
      ? newestPlan(discovery)
      : findPlan(typed, { places: [resolve(context.folder, typed), resolve(repo, typed)], known: [] }, discovery);
  if (!path) throw noPlan(repo);
  const file = loadPlan(path, { ...options, repo, allowChecks: config.allow_checks });
  return { file: { ...file, name: planName(path, repo), folder: folderOfPlan(file, repo, from) }, repo, config };
}

/** The plan named, else the one that is running or paused, else the newest that has tasks, else the last one run. */
export function planToRun(project: Project, typed: string | undefined): string {
  if (typed !== undefined) return project.planPath(typed);
  const discovery = project.discovery();
  const live = project.known().filter(({ mode }) => mode !== 'stopped' && mode !== 'finished');
  if (live.some(({ plan }) => project.isOfThisPackage(plan))) return project.pickRun(undefined).plan;
  // In a package, its own plans come before any other's run.
  const subfolders = candidatesByFolder(discovery).slice(0, -1);
  for (const paths of subfolders) {
    const own = newestPlan(discovery, paths);
    if (own) return canonical(own);
  }
  if (live.length > 0) return project.pickRun(undefined).plan;
  // A package's stopped run can be resumed from the root, where no search finds its plan.
  const stopped = project.unfinishedRuns().flatMap(({ plan, run }) => (run.flags.folder ? plan : []));
  const newest = newestPlan(discovery, [...new Set([...candidatesByFolder(discovery).flat(), ...stopped])]);
  const plan = newest ? canonical(newest) : project.lastRun()?.plan;
  if (!plan) throw noPlan(project.repo);
  return plan;
}

/** A newer file that cannot be read may be the plan that is meant, so an older one is not taken in its place. */
function newestPlan(discovery: DiscoveryContext, among?: readonly string[]): string | undefined {
  const onProblem = ({ message }: KliqueError) => {
    throw new KliqueError(message, 'It is the newest file among the plans. To use another, name it.');
  };
  const context = { ...discovery, shallow: true, onProblem };
  const [newest] = among ? plansAmong(among, context) : discoverPlans(context);
  return newest?.path;
}

/** Outside a repository, the folder itself stands in for one. */
async function findCheckout(context: Context) {
  const repo = (await checkoutOf(context.folder, toolEnv(context))) ?? context.folder;
  const { config } = loadConfig(context.home.folder, repo);
  const from = placeIn(repo, context.folder) ?? '';
  return { config, discovery: { repo, from, allowChecks: [], planDirs: config.plan_dirs } };
}

function noPlan(repo: string): KliqueError {
  return new KliqueError(
    `Found no plan with tasks in ${PLANS_FOLDER}/ or the other usual places under ${repo}.`,
    [
      'Put one there, with headings such as "### Task 1: Add the parser".',
      'Or have an agent write one: klique plan new "IDEA"',
      'For a plan that is elsewhere, give its path, or add its folder to "plan_dirs".',
    ].join('\n'),
  );
}
