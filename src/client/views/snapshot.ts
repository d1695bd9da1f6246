import { existsSync } from 'node:fs';
import { discoverPlans } from '../../project/plans/discovery.ts';
import { planName } from '../../project/plans/name.ts';
import { isRunningOrQueued, openQuestions } from '../../workflow/queries.ts';
import type { EngineState } from '../connection/engine-link.ts';
import { canonical, type PlanRun, type Project } from '../project.ts';
import { isAlive, isPlanning } from './actions.ts';
import { endedLately } from './ended-lately.ts';
import { instanceViews } from './instances.ts';
import { plannerViews, untoldPlanners } from './planners.ts';
import { shownPlan } from './shown-plan.ts';

/** Everything that a screen lists. It is read from what the engine saved, so all screens agree. */
export type Snapshot = ReturnType<typeof snapshotOf>;

/** `chosen` is the path of a plan to show whether or not it has a run, or null for none. */
export async function readSnapshot(project: Project, chosen = defaultPlan(project)) {
  await lookAtPasses(project, chosen);
  return snapshotOf(project, chosen);
}

/** This is all that a snapshot has to wait for. */
export async function lookAtPasses(project: Project, chosen: string | null): Promise<void> {
  await Promise.all(listedPlans(project, chosen).map((path) => shownPlan(project, path).lookAtPass()));
}

export function snapshotOf(project: Project, chosen: string | null) {
  const plans = listedPlans(project, chosen).map((path) => shownPlan(project, path).view());
  const [instances, planners] = [instanceViews(project), plannerViews(project)];
  return {
    repo: project.repo,
    plans,
    /** The chosen one of them. */
    plan: plans.find(({ path }) => path === chosen) ?? null,
    instances,
    /** One that has written its plan is of no more interest once that has a run. */
    planners: planners.filter(
      ({ state, plan }) => state !== 'written' || !plans.some(({ name, mode }) => name === plan && mode),
    ),
    /** The questions of every plan and planner in the repository. */
    questions: [...plans.flatMap(({ questions }) => questions), ...planners.flatMap(({ question }) => question ?? [])],
    /** How many questions are open in other repositories. */
    questionsElsewhere: askingRepos(project).filter((repo) => repo !== project.repo).length,
    /** Only a subscription finds these out. */
    engine: 'unknown' as EngineState,
    problem: null as string | null,
    isAnythingRunning: plans.some(isRunningOrQueued) || instances.some(isAlive) || planners.some(isPlanning),
  };
}

/** The unfinished runs as they were started, the queue, the chosen plan, and the runs that ended lately, newest first. */
export function listedPlans(project: Project, chosen: string | null): string[] {
  const runs = project.known();
  const placeOf = ({ run: { queue } }: PlanRun) => (queue?.status === 'waiting' ? queue.place + 1 : 0);
  const unfinished = project
    .unfinishedRuns()
    .sort((a, b) => placeOf(a) - placeOf(b))
    .map(({ plan }) => plan);
  const ended = runs
    .filter((run) => run.mode === 'finished' && endedLately(project.home, run.id))
    .map(({ plan }) => plan);
  const extra = chosen === null || ended.includes(chosen) ? [] : [chosen];
  return [...new Set([...unfinished, ...extra, ...ended.reverse()])];
}

/** The repository of each open question, a run's or a planner's. */
function askingRepos({ home, stored }: Project): string[] {
  const ofRuns = Object.values(stored.state.plans).flatMap((run) => openQuestions(run).map(() => run.repo));
  const ofPlanners = untoldPlanners(home).flatMap(({ order, progress }) => (progress.question ? order.repo : []));
  return [...ofRuns, ...ofPlanners].filter((repo) => existsSync(repo));
}

/** The plan that is under way, else the newest, else the last one run. */
export function defaultPlan(project: Project): string | null {
  const runs = project.known();
  const live = runs.findLast(({ mode }) => mode === 'running') ?? runs.findLast(({ mode }) => mode === 'paused');
  const [newest] = live ? [] : discoverPlans({ ...project.discovery(), shallow: true });
  const path = newest && canonical(newest.path);
  return live?.plan ?? (path ? (project.runsOfFile(path).at(-1)?.plan ?? path) : (runs.at(-1)?.plan ?? null));
}

/** The plans that have tasks, newest first, and after them any others that have been run. */
export function planChoices(project: Project) {
  const runs = project.known();
  const found = [...discoverPlans({ ...project.discovery(), shallow: true })];
  const sizes = new Map(found.map(({ path, plan }) => [canonical(path), plan.tasks.length]));
  return [...new Set([...sizes.keys(), ...runs.map(({ plan }) => plan)])].map((path) => ({
    path,
    name: planName(path, project.repo),
    tasks: sizes.get(path) ?? project.runOf(path)?.run.tasks.length ?? 0,
    mode: runs.find(({ plan }) => plan === path)?.mode ?? null,
  }));
}

/** This repository, those with a question, the others in which klique has been used, and any that are asked for too. */
export function repoChoices(project: Project, others: string[]) {
  const { repo: own, stored } = project;
  const asking = askingRepos(project);
  const known = [...stored.list(), ...stored.instances].map(({ repo }) => repo);
  return [...new Set([own, ...asking, ...known, ...others])].filter(existsSync).map((repo) => {
    const runs = Object.values(stored.state.plans).filter((run) => run.repo === repo);
    const instances = stored.instances.filter((one) => one.repo === repo);
    return {
      repo,
      counts: { question: asking.filter((one) => one === repo).length, run: runs.length, instance: instances.length },
    };
  });
}
