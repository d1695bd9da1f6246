import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { stampOf } from '../shell/files.ts';
import { loadPlan, type PlanContext, type PlanFile } from './plan-files.ts';

export const PLANS_FOLDER = 'docs/plans';
const FINISHED_FOLDERS = /^(completed|archived?)$/i;

/** The plans that have tasks, newest first. Each is read only when it is reached. */
export function* discoverPlans(context: PlanContext): Generator<PlanFile> {
  const candidates = markdownFiles(join(context.repo, PLANS_FOLDER), 1)
    .map((path) => ({ path, modifiedMs: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    // A fresh clone gives all files one time, and then a dated name tells which is newer.
    .sort((a, b) => b.modifiedMs - a.modifiedMs || b.path.localeCompare(a.path));
  for (const { path, modifiedMs } of candidates) {
    const file = modifiedMs > 0 ? loadPlan(path, context) : null;
    if (file?.plan.tasks.length) yield file;
  }
}

/** Changes whenever discovery could find something else. */
export function plansStamp(repo: string): string {
  return markdownFiles(join(repo, PLANS_FOLDER), 1).map(stampOf).join();
}

function markdownFiles(folder: string, depth: number): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) return /\.md$/i.test(entry.name) ? [path] : [];
    return depth > 0 && !FINISHED_FOLDERS.test(entry.name) ? markdownFiles(path, depth - 1) : [];
  });
}
