import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { KliqueError, messageOf } from '../errors.ts';
import type { Plan } from '../plan/model.ts';
import { readPlan } from '../plan/read.ts';
import { decodeText } from '../shell/files.ts';
import { planName } from './plan-name.ts';

const MAX_PLAN_BYTES = 5 * 1024 * 1024;
const MAX_TASKS = 5000;

export interface PlanFile {
  path: string;
  text: string;
  plan: Plan;
  modifiedMs: number;
}

export interface PlanContext {
  repo: string;
  allowChecks: readonly string[];
  shallow?: boolean;
}

export function loadPlan(path: string, { repo, allowChecks, shallow }: PlanContext): PlanFile {
  const name = planName(path, repo);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats)
    throw new KliqueError(`There is no plan at ${path}.`, 'klique plan list shows the plans that klique finds.');
  if (!stats.isFile()) throw new KliqueError(`${name} is not a file.`, "Give the path of the plan's markdown file.");
  if (stats.size > MAX_PLAN_BYTES) {
    throw new KliqueError(`${name} is over the limit of 5 MB for a plan.`, 'Split it into several plans.');
  }
  const text = readText(path, name);
  const plan = readPlan(text, { repoName: basename(repo), allowChecks, shallow });
  if (plan.tasks.length > MAX_TASKS) {
    const cause = `${name} has ${plan.tasks.length} tasks, which is over the limit of 5,000.`;
    throw new KliqueError(cause, 'Split it into several plans.');
  }
  return { path, text, plan, modifiedMs: stats.mtimeMs };
}

export function requireTasks(file: PlanFile, repo: string): PlanFile {
  if (file.plan.tasks.length > 0) return file;
  const cure = 'A task starts at a heading such as "### Task 1: Add the parser", outside any code fence.';
  throw new KliqueError(`${planName(file.path, repo)} has no tasks.`, cure);
}

function readText(path: string, name: string): string {
  try {
    return decodeText(readFileSync(path));
  } catch (error) {
    throw new KliqueError(`${name} cannot be read: ${messageOf(error)}`, 'Check its permissions.');
  }
}
