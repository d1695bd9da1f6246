import { basename } from 'node:path';
import { KliqueError } from '../../errors.ts';
import { checkPlan, type Finding, findingsOf } from '../../plan/lint/lint.ts';
import { CHECKLIST } from '../../plan/model.ts';
import { planName } from '../../project/plans/name.ts';
import { readTasksJson, tasksJsonPath } from '../../project/trackers/tasks-json.ts';
import { type NamedPlan, planHere } from '../plans.ts';

export type FileFinding = Finding & { file: string };

/** What is wrong with a plan and its tasks.json. */
export async function checkPlanFile(typed: string | undefined): Promise<{ name: string; findings: FileFinding[] }> {
  const { file, repo, config } = await planHere(typed, {});
  const { name, text, plan } = file;
  const options = {
    repoName: basename(repo),
    allowChecks: config.allow_checks,
    hasProjectChecks: config.verify.length > 0,
  };
  const own = plan.format === null || plan.format === CHECKLIST ? checkPlan(text, options) : findingsOf(plan, options);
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
    const [cause = '', ...cure] = error.message.split('\n');
    const [place = '', line = '1'] = (cause.startsWith(file) && /^(?::(\d+))?: /.exec(cause.slice(file.length))) || [];
    const message = place ? cause.slice(file.length + place.length) : cause;
    return [{ file, line: Number(line), severity: 'error', message, cure: cure.join(' ') }];
  }
}
