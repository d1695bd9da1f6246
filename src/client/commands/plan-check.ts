import { basename } from 'node:path';
import { KliqueError } from '../../errors.ts';
import { checkPlan, type Finding, findingsOf } from '../../plan/lint/lint.ts';
import { CHECKLIST } from '../../plan/model.ts';
import { planName } from '../../project/plans/name.ts';
import { readTasksJson, tasksJsonPath } from '../../project/trackers/tasks-json/tasks-json.ts';
import type { Context } from '../context.ts';
import { type NamedPlan, planHere } from '../plans.ts';

export type FileFinding = Finding & { file: string };

/** What is wrong with a plan and its tasks.json. */
export async function checkPlanFile(context: Context, typed: string | undefined) {
  const { file, repo, config } = await planHere(context, typed, {});
  const { name, text, plan } = file;
  const options = {
    repoName: basename(repo),
    allowChecks: config.allow_checks,
    hasProjectChecks: config.verify.length > 0,
  };
  const isMarkdown = !plan.oneOff && (plan.format === null || plan.format === CHECKLIST);
  const own = isMarkdown ? checkPlan(text, options) : findingsOf(plan, options);
  return { name, findings: [...own.map((finding) => ({ file: name, ...finding })), ...tasksJsonFindings(file, repo)] };
}

function tasksJsonFindings({ path, plan }: NamedPlan, repo: string): FileFinding[] {
  const sections = plan.groups.filter(({ kind }) => kind === 'pr');
  // A repeated number is the plan's fault, and has its finding there.
  if (sections.length === 0 || new Set(sections.map(({ id }) => id)).size < sections.length) return [];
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
