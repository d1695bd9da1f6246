import { basename } from 'node:path';
import { KliqueError } from '../../errors.ts';
import { checkPlan, type Finding, findingsOf } from '../../plan/lint/lint.ts';
import { CHECKLIST } from '../../plan/model.ts';
import { leavesSandbox } from '../../system/git/worktrees/sandboxed.ts';
import { readTasksJson, tasksJsonPath } from '../trackers/tasks-json/tasks-json.ts';
import type { PlanFile } from './load.ts';
import { missingFrom } from './missing.ts';
import { planName } from './name.ts';

export type FileFinding = Finding & { file: string };

interface CheckContext {
  /** The checkout in which the plan's files and scripts are looked for. */
  repo: string;
  verify: readonly string[];
  allowChecks: readonly string[];
  needsPrs?: boolean;
}

/** What is wrong with a plan, for `klique plan check` and for a planner alike. */
export function planFindings(file: Pick<PlanFile, 'plan' | 'text' | 'folder'>, context: CheckContext): Finding[] {
  const { repo, verify, allowChecks, needsPrs } = context;
  const { text, plan } = file;
  const options = { repoName: basename(repo), allowChecks, hasProjectChecks: verify.length > 0, needsPrs };
  const isMarkdown = !plan.oneOff && (plan.format === null || plan.format === CHECKLIST);
  const own = isMarkdown ? checkPlan(text, options) : findingsOf(plan, options);
  return [...own, ...missingFrom(repo, file)].sort((one, other) => one.line - other.line);
}

export function tasksJsonFindings({ path, plan }: PlanFile, repo: string): FileFinding[] {
  const sections = plan.groups.filter(({ kind }) => kind === 'pr');
  // A repeated number is the plan's fault, and has its finding there.
  if (sections.length === 0 || new Set(sections.map(({ id }) => id)).size < sections.length) return [];
  // A finding quotes the file, and goes to the planner.
  if (leavesSandbox(tasksJsonPath(path))) return [];
  try {
    readTasksJson(path, repo, sections);
    return [];
  } catch (error) {
    if (!(error instanceof KliqueError)) throw error;
    const file = planName(tasksJsonPath(path), repo);
    const { problem, cure } = error;
    const [place = '', line = '1'] =
      (problem.startsWith(file) && /^(?::(\d+))?: /.exec(problem.slice(file.length))) || [];
    const message = place ? problem.slice(file.length + place.length) : problem;
    return [{ file, line: Number(line), severity: 'error', message, cure }];
  }
}
