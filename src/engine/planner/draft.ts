import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { KliqueError } from '../../errors.ts';
import { lostTasks } from '../../plan/lint/kept-tasks.ts';
import { checkPlan, type Finding } from '../../plan/lint/lint.ts';
import { readPlan } from '../../plan/read.ts';
import { loadPlan } from '../../project/plans/load.ts';
import { writeTasksJson } from '../../project/trackers/tasks-json/tasks-json.ts';
import { hasPlan, namesLike, type Outcome, planPathOf } from '../../store/drafts.ts';
import { readIfPresent } from '../../system/files.ts';
import { statsOf } from '../../system/folders.ts';
import { requireRepository } from '../../system/git/worktrees/links.ts';
import { oneLine } from '../../text/printable.ts';
import { sourceCopyOf } from './agent.ts';
import type { PlannerContext } from './context.ts';
import { chosenPlan } from './worktree.ts';

export interface Draft {
  path: string;
  /** A script wrote it straight into the person's checkout. */
  isInCheckout: boolean;
  text: string;
  findings: Finding[];
}

/** What the planner has written, checked. */
export function findDraft(planner: PlannerContext): Draft | null {
  const { repo, feature, source, verify, allowChecks } = planner.order;
  const own = chosenPlan(planner);
  const path = own ? join(planner.worktree.path, own) : join(repo, planPathOf(feature));
  if (!planner.progress.before || !statsOf(path)?.isFile()) return null;
  const place = { path, isInCheckout: !own };
  try {
    const { text: written } = loadPlan(path, { repo: own ? planner.worktree.path : repo, allowChecks, shallow: true });
    const text = own ? withLastingPaths(planner, written) : written;
    const options = { repoName: basename(repo), allowChecks, hasProjectChecks: verify.length > 0, needsPrs: true };
    const lost = source ? lostTasks(source.tasks, readPlan(text, { shallow: true }).tasks) : [];
    return { ...place, text, findings: [...lost, ...checkPlan(text, options)] };
  } catch (error) {
    if (!(error instanceof KliqueError)) throw error;
    const { problem: message, cure } = error;
    return { ...place, text: '', findings: [{ line: 1, severity: 'error', message, cure: oneLine(cure) }] };
  }
}

/** Writes a clean draft and its tasks.json into the checkout. It replaces no file, and is safe to do twice. */
export function land(planner: PlannerContext, draft: Draft): Pick<Outcome, 'plan' | 'prs'> {
  const { repo, feature, isNamed } = planner.order;
  requireRepository(repo);
  const plan = draft.isInCheckout
    ? planPathOf(feature)
    : writeUnderFreeName(repo, isNamed ? feature : basename(dirname(draft.path)), draft.text);
  const { groups, tasks } = readPlan(draft.text, { shallow: true });
  const prs = groups.flatMap(({ kind, id, title }, index) =>
    kind === 'pr' ? [{ id, title, tasks: tasks.filter(({ group }) => group === index).length }] : [],
  );
  writeTasksJson(plan, repo, prs, null, new Date());
  return { plan, prs };
}

/** Takes an unfinished plan out of the worktree. It stays out of docs/plans, where `klique run` would pick it. */
export function keepDraft(planner: PlannerContext): Pick<Outcome, 'draft' | 'findings'> {
  const draft = findDraft(planner);
  if (!draft) return { draft: null, findings: [] };
  if (draft.isInCheckout) return { draft: draft.path, findings: draft.findings };
  const kept = planner.folder.path('draft', `${planner.order.feature}.md`);
  mkdirSync(dirname(kept), { recursive: true });
  if (draft.text) writeFileSync(kept, draft.text, { flush: true });
  else copyFileSync(draft.path, kept);
  return { draft: kept, findings: draft.findings };
}

/** The worktree and the source's copy will be gone when the plan is built. */
function withLastingPaths(planner: PlannerContext, text: string): string {
  const { source } = planner.order;
  const named = source ? text.replaceAll(sourceCopyOf(planner, source.name), () => source.name) : text;
  return named.replaceAll(`${planner.worktree.path}/`, '').replaceAll(planner.worktree.path, '.');
}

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
