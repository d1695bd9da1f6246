import { existsSync } from 'node:fs';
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
  firstOfSeries,
  PLANS_FOLDER,
  plansAmong,
} from '../project/plans/discovery.ts';
import { loadPlan, type PlanFile } from '../project/plans/load.ts';
import { findPlan } from '../project/plans/lookup.ts';
import { oneOffName, planName, sourceOf } from '../project/plans/name.ts';
import { folderOfPlan } from '../project/plans/package-folder.ts';
import { sharedCandidates } from '../project/plans/places.ts';
import { listOneOffPlans } from '../store/one-off-plans.ts';
import { statsOf } from '../system/folders.ts';
import { checkoutOf } from '../system/git/checkout.ts';
import { placeIn } from '../system/paths.ts';
import { oneLine } from '../text/printable.ts';
import { shellQuote } from '../text/shell-quote.ts';
import { clip } from '../text/words.ts';
import { type Context, toolEnv } from './context.ts';
import { graphOf } from './plan-graph.ts';
import { canonical, type Project } from './project.ts';

type NamedPlan = PlanFile & { name: string };

/** The plans that have tasks, newest first with the shared ones last, and why some files could not be read. It needs no repository. */
export async function listPlans(context: Context) {
  const { discovery } = await findCheckout(context);
  const problems: string[] = [];
  const onProblem = ({ message }: KliqueError) => problems.push(message);
  const reading = { ...discovery, shallow: true, onProblem };
  const entryOf = ({ path, plan, modifiedMs }: PlanFile, isShared: boolean) => ({
    path: planName(path, discovery.repo),
    title: plan.title,
    tasks: plan.tasks.length,
    done: plan.tasks.filter(({ done }) => done).length,
    modified: new Date(modifiedMs).toISOString(),
    ...(isShared && { shared: true }),
  });
  const own = [...discoverPlans(reading)];
  const others = sharedCandidates(discovery.userHome).filter((path) => !own.some((file) => file.path === path));
  const plans = [
    ...own.map((file) => entryOf(file, false)),
    ...Array.from(plansAmong(others, reading), (file) => entryOf(file, true)),
  ];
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
      : findPlan(
          typed,
          {
            places: [resolve(context.folder, typed), resolve(repo, typed)],
            known: listOneOffPlans(context.home, repo),
          },
          discovery,
        );
  if (!path) throw noPlan(discovery);
  const file = loadPlan(path, { ...options, repo, allowChecks: config.allow_checks });
  return { file: { ...file, name: planName(path, repo), folder: folderOfPlan(file, repo, from) }, repo, config };
}

/**
 * The plan named, else the one that is running or paused, else the newest that has tasks, else the last one run.
 * A one-off plan that has finished comes last of all.
 */
export function planToRun(project: Project, typed: string | undefined): string {
  if (typed !== undefined) return namedPlan(project, typed);
  const discovery = project.discovery();
  const live = project.known().filter(({ mode }) => mode !== 'stopped' && mode !== 'finished');
  if (live.some(({ plan }) => project.isOfThisPackage(plan))) return liveRun(project);
  // In a package, its own plans come before any other's run.
  const subfolders = candidatesByFolder(discovery).slice(0, -1);
  for (const paths of subfolders) {
    const own = newestPlan(discovery, paths);
    if (own) return canonical(own);
  }
  if (live.length > 0) return liveRun(project);
  // A stopped run can be resumed though no search finds its plan, which is a package's or a shared one.
  const shared = sharedCandidates(discovery.userHome).map(canonical);
  const stopped = project
    .unfinishedRuns()
    .flatMap(({ plan, run }) => (run.flags.folder || (shared.includes(plan) && run.confirmed) ? plan : []));
  const newest = newestPlan(discovery, [...new Set([...candidatesByFolder(discovery).flat(), ...stopped])]);
  const own = newest ? canonical(newest) : project.runs(({ plan }) => !oneOffName(plan)).at(-1)?.plan;
  const plan = stoppedOneOff(project, own) ?? own ?? project.lastRun()?.plan;
  if (!plan) throw noPlan(discovery);
  return plan;
}

/** To follow a queued run that is held would get nothing going, so the one that holds it is taken. */
function liveRun(project: Project): string {
  const [first, sibling] = project.pickRuns(undefined);
  if (sibling) return sourceOf(sibling.plan);
  const { plan, run } = first ?? project.pickRun(undefined);
  const below =
    run.queue?.wait?.why === 'held' && project.runs().find((one) => one.run.name === run.queue?.stack_on?.name);
  return below ? below.plan : plan;
}

function namedPlan(project: Project, typed: string): string {
  const isText = typed === '-' || (/\S\s+\S/.test(typed) && !/^\S*\/.*\.(?:md|markdown)$/i.test(typed));
  const path = project.planPath(typed);
  if (!isText || existsSync(path) || project.runOf(path)) return path;
  throw new KliqueError(
    `No plan is named "${clip(oneLine(typed), 80)}".`,
    `To have it done as one task, with no plan: klique do ${typed.length > 200 ? '"..."' : shellQuote(typed)}`,
  );
}

/** The last one-off plan that was stopped, unless `rival` is newer and has something left to do. */
function stoppedOneOff(project: Project, rival: string | undefined): string | undefined {
  const plan = project.unfinishedRuns().findLast((one) => oneOffName(one.plan))?.plan;
  if (!plan || !rival || project.runOf(rival)?.run.mode === 'finished') return plan;
  return (statsOf(rival)?.mtimeMs ?? 0) > (statsOf(plan)?.mtimeMs ?? 0) ? undefined : plan;
}

/** A newer file that cannot be read may be the plan that is meant, so an older one is not taken in its place. */
function newestPlan(discovery: DiscoveryContext, among?: readonly string[]): string | undefined {
  const onProblem = ({ message }: KliqueError) => {
    throw new KliqueError(message, 'It is the newest file among the plans. To use another, name it.');
  };
  const context = { ...discovery, shallow: true, onProblem };
  const [newest] = among ? plansAmong(among, context) : discoverPlans(context);
  return newest && firstOfSeries(newest, context).path;
}

/** Outside a repository, the folder itself stands in for one. */
async function findCheckout(context: Context) {
  const repo = (await checkoutOf(context.folder, toolEnv(context))) ?? context.folder;
  const { config } = loadConfig(context.home.folder, repo);
  const from = placeIn(repo, context.folder) ?? '';
  return {
    config,
    discovery: { repo, from, allowChecks: [], planDirs: config.plan_dirs, userHome: context.env?.HOME },
  };
}

function noPlan({ repo, userHome }: DiscoveryContext): KliqueError {
  const shared = 'The plans in your home folder may be of other projects, so name one. klique plan list shows them.';
  return new KliqueError(
    `Found no plan with tasks in ${PLANS_FOLDER}/ or the other usual places under ${repo}.`,
    [
      'Put one there, with headings such as "### Task 1: Add the parser".',
      'Or have an agent write one: klique plan new "IDEA"',
      'For one task, which needs no plan: klique do "TEXT"',
      'For a plan that is elsewhere, give its path, or add its folder to "plan_dirs".',
      ...(sharedCandidates(userHome).length > 0 ? [shared] : []),
    ].join('\n'),
  );
}
