import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { unlessRefused } from '../../errors.ts';
import { readPlan } from '../../plan/read.ts';
import { planFindings } from '../../project/plans/findings.ts';
import { loadPlan } from '../../project/plans/load.ts';
import { writeTasksJson } from '../../project/trackers/tasks-json/tasks-json.ts';
import { hasPlan, namesLike, planPathOf } from '../../store/drafts.ts';
import { readIfPresent } from '../../system/files.ts';
import { statsOf } from '../../system/folders.ts';
import { requireRepository } from '../../system/git/worktrees/links.ts';
import type { PlannerContext } from './context.ts';
import { compareWithSource, type Draft, unreadable, withLastingPaths } from './draft.ts';
import { chosenPlan } from './worktree.ts';

/** The new plan that the planner has written, if any. */
export function findNewPlan(planner: PlannerContext): Draft | null {
  const { order } = planner;
  const { repo, feature, isNamed, allowChecks } = order;
  // A script may write it straight into the person's checkout.
  const own = chosenPlan(planner);
  const path = own ? join(planner.worktree.path, own) : join(repo, planPathOf(feature));
  if (!statsOf(path)?.isFile()) return null;
  let text = '';
  const checked = unlessRefused(() => {
    const { text: written } = loadPlan(path, { repo: own ? planner.worktree.path : repo, allowChecks, shallow: true });
    text = own ? withLastingPaths(planner, written) : written;
    const plan = readPlan(text, { repoName: basename(repo), allowChecks });
    const { findings, remarks } = compareWithSource(order, plan.tasks);
    return { findings: [...findings, ...planFindings({ text, plan }, { ...order, needsPrs: true })], remarks };
  }, unreadable);
  return {
    path,
    ...checked,
    async land() {
      requireRepository(repo);
      const plan = own
        ? writeUnderFreeName(repo, isNamed ? feature : basename(dirname(path)), text)
        : planPathOf(feature);
      const { groups, tasks } = readPlan(text, { shallow: true });
      const prs = groups.flatMap(({ kind, id, title }, index) =>
        kind === 'pr' ? [{ id, title, tasks: tasks.filter(({ group }) => group === index).length }] : [],
      );
      writeTasksJson(plan, repo, prs, null, new Date());
      return { status: 'written', plan, prs };
    },
    keep() {
      if (!own) return path;
      const kept = planner.folder.path('draft', `${feature}.md`);
      mkdirSync(dirname(kept), { recursive: true });
      if (text) writeFileSync(kept, text, { flush: true });
      else copyFileSync(path, kept);
      return kept;
    },
  };
}

/** It replaces no file. */
function writeUnderFreeName(repo: string, feature: string, text: string): string {
  const names = namesLike(feature);
  for (;;) {
    const name = names.next().value;
    const path = join(repo, planPathOf(name));
    if (!hasPlan(repo, name)) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text, { flag: 'wx', flush: true });
    }
    if (readIfPresent(path) === text) return planPathOf(name);
  }
}
