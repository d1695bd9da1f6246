import { unlessRefused } from '../../errors.ts';
import { examine } from '../../project/doctor/doctor.ts';
import { type Finding, refusal } from '../../project/doctor/finding.ts';
import { loadPlan } from '../../project/plans/load.ts';
import { checkoutOf } from '../../system/git/checkout.ts';
import { askEngine } from '../connection/connection.ts';
import { type Context, requireEnv } from '../context.ts';
import { planToRun } from '../plans.ts';
import { Project } from '../project.ts';

/** `klique doctor` needs no engine, and says what it can without git, a repository or a readable state. */
export async function diagnose(context: Context, host?: string): Promise<Finding[]> {
  const [{ home }, env] = [context, requireEnv(context)];
  if (host !== undefined) {
    const repo = (await unlessRefused(() => Project.open(context)))?.repo ?? null;
    return (await askEngine(context, 'examineHost', { host, repo, env })).findings;
  }
  const project = await Project.open(context).catch((error: unknown) => refusal('repository', error));
  if (project instanceof Project) return examine({ home, env, repo: project.repo, wouldPush: hasSections(project) });
  const repo = await checkoutOf(context.folder, env).catch(() => null);
  const findings = await examine({ home, env, repo, wouldPush: false });
  // A damaged state and a missing git have findings of their own.
  const isExplained = repo || findings.some(({ subject, level }) => subject === 'git' && level === 'problem');
  return isExplained ? findings : [...findings, project];
}

function hasSections(project: Project): boolean {
  const read = () => loadPlan(planToRun(project, undefined), { repo: project.repo, allowChecks: [] }).plan.groups;
  return unlessRefused(read, () => []).some(({ kind }) => kind === 'pr');
}
