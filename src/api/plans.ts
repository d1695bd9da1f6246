import { resolve } from 'node:path';
import { loadConfig } from '../config/load.ts';
import { KliqueError } from '../errors.ts';
import { checkoutOf } from '../git/checkout.ts';
import { runEnvironment } from '../shell/environment.ts';
import { discoverPlans, PLANS_FOLDER } from '../store/discovery.ts';
import { Home } from '../store/layout.ts';
import { loadPlan, type PlanContext, type PlanFile } from '../store/plan-files.ts';
import { planName } from '../store/plan-name.ts';
import { canonical, type Project } from './project.ts';

export type NamedPlan = PlanFile & { name: string };

/** The plans that have tasks, newest first. Like `showPlan`, it works outside a repository too. */
export async function listPlans(): Promise<NamedPlan[]> {
  const context = await contextHere();
  return [...discoverPlans(context)].map((file) => ({ ...file, name: planName(file.path, context.repo) }));
}

export async function showPlan(typed: string | undefined): Promise<NamedPlan> {
  const context = await contextHere();
  const [file] = typed === undefined ? discoverPlans(context) : [loadPlan(resolve(typed), context)];
  if (!file) throw noPlan();
  return { ...file, name: planName(file.path, context.repo) };
}

/** The plan named, else the one that is running or paused, else the newest that has tasks, else the last one run. */
export function planToRun(project: Project, typed: string | undefined): string {
  if (typed !== undefined) return project.planPath(typed);
  const runs = project.runs();
  if (runs.some(({ run }) => run.mode === 'running' || run.mode === 'paused')) return project.pickRun(undefined).plan;
  const [newest] = discoverPlans({ repo: project.repo, allowChecks: [], shallow: true });
  const plan = newest ? canonical(newest.path) : runs.at(-1)?.plan;
  if (!plan) throw noPlan();
  return plan;
}

async function contextHere(): Promise<PlanContext> {
  const repo = (await checkoutOf(process.cwd(), runEnvironment())) ?? process.cwd();
  return { repo, allowChecks: loadConfig(new Home().folder, repo).config.allow_checks };
}

function noPlan(): KliqueError {
  const cure = `Put one there, with headings such as "### Task 1: Add the parser", or give a plan's path.`;
  return new KliqueError(`Found no plan with tasks in ${PLANS_FOLDER}/.`, cure);
}
