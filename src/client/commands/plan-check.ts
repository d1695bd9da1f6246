import { planFindings, tasksJsonFindings } from '../../project/plans/findings.ts';
import type { Context } from '../context.ts';
import { planHere } from '../plans.ts';

export type { FileFinding } from '../../project/plans/findings.ts';

/** What is wrong with a plan and its tasks.json. */
export async function checkPlanFile(context: Context, typed: string | undefined) {
  const { file, repo, config } = await planHere(context, typed, {});
  const { name } = file;
  const own = planFindings(file, { repo, verify: config.verify, allowChecks: config.allow_checks });
  return { name, findings: [...own.map((finding) => ({ file: name, ...finding })), ...tasksJsonFindings(file, repo)] };
}
