import { existsSync } from 'node:fs';
import { discoverPlans } from '../../project/plans/discovery.ts';
import { planName } from '../../project/plans/name.ts';
import type { EngineState } from '../connection/engine-link.ts';
import { canonical, type Project } from '../project.ts';
import { instanceActions, isAlive, taskActions } from './actions.ts';
import { instanceViews } from './instances.ts';
import { shownPlan } from './shown-plan.ts';
import { type Ref, resolveRef } from './subject.ts';
import { questionViews } from './views.ts';

/** Everything that a screen lists. It is read from what the engine saved, so all screens agree. */
export type Snapshot = ReturnType<typeof readSnapshot>;

/** `plan` is the path of the plan to show, or null for none. */
export function readSnapshot(project: Project, plan = defaultPlan(project)) {
  const runs = project.unfinishedRuns().map(({ run }) => run);
  const instances = instanceViews(project);
  const shown = plan === null ? null : shownPlan(project, plan);
  return {
    repo: project.repo,
    plan: shown?.view() ?? null,
    instances,
    /** The questions of every plan in the repository. */
    questions: runs.flatMap(questionViews),
    /** Only a subscription finds this out. */
    engine: 'unknown' as EngineState,
    problem: shown?.problem ?? null,
    isAnythingRunning: runs.some(({ mode }) => mode === 'running') || instances.some(isAlive),
  };
}

/** The plan that is under way, else the newest, else the last one run. */
export function defaultPlan(project: Project): string | null {
  const runs = project.known();
  const live = runs.findLast(({ mode }) => mode === 'running') ?? runs.findLast(({ mode }) => mode === 'paused');
  const [newest] = live ? [] : discoverPlans({ ...project.discovery(), shallow: true });
  return live?.plan ?? (newest ? canonical(newest.path) : (runs.at(-1)?.plan ?? null));
}

/** Returns null for a task that the plan does not have. */
export function readActions(project: Project, ref: Ref) {
  const subject = resolveRef(project, ref);
  if (subject.kind === 'instance') return instanceActions(subject.instance);
  const plan = shownPlan(project, subject.plan).view();
  const task = plan.tasks.find(({ key }) => ref.kind === 'task' && key === ref.key);
  return task ? taskActions(task, plan) : null;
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

/** This repository, the others in which klique has been used, and any that are asked for too. */
export function repoChoices({ repo: own, stored }: Project, others: string[]) {
  const known = [...stored.list(), ...stored.instances].map(({ repo }) => repo);
  return [...new Set([own, ...known, ...others])].filter(existsSync).map((repo) => {
    const runs = Object.values(stored.state.plans).filter((run) => run.repo === repo);
    const instances = stored.instances.filter((one) => one.repo === repo);
    return {
      repo,
      counts: { question: runs.flatMap(questionViews).length, run: runs.length, instance: instances.length },
    };
  });
}
