import { loadPlan } from '../../project/plans/load.ts';
import { farPlanPath, splitFarPlan } from '../../project/plans/name.ts';
import { planContext, readTrackedDeliveries } from '../../project/plans/reading.ts';
import type { RunCommand } from '../commands/runs.ts';
import { requireEnv } from '../context.ts';
import type { Project } from '../project.ts';

type Command = RunCommand<'run'>;

/**
 * Where a `klique run` takes place: on the host that is named, else where the plan has an unfinished run, else here.
 * On a host that gives each independent PR section a site, it is a command for each.
 */
export async function placeRun(project: Project, command: Command, on: string | undefined): Promise<Command[]> {
  const { source = command.plan, host: named, section = null } = splitFarPlan(command.plan) ?? {};
  const host = on ?? named;
  const at = (plan: string) => ({
    ...command,
    plan,
    pr: command.only ? null : (splitFarPlan(plan)?.section ?? command.pr),
  });
  if (section !== null && host === named) return [at(command.plan)];
  const known = project.runsOfFile(host ? farPlanPath({ source, host, section: null }) : source);
  const isAsked = (plan: string) => !command.pr || (splitFarPlan(plan)?.section ?? command.pr) === command.pr;
  const unfinished = known.filter(({ plan, mode }) => mode !== 'finished' && isAsked(plan));
  if (unfinished.length > 0 && !command.fresh) return unfinished.map(({ plan }) => at(plan));
  if (host === undefined) return [command];

  const { transportOfHost } = await import('../../sites/hosts.ts');
  const splits = transportOfHost(project.home, host, requireEnv(project)).sitePer === 'section';
  const sections = splits && !command.only && !command.queue ? independentSections(project, source, command) : [];
  const meant = sections.filter((id) => !command.pr || id === command.pr);
  return (meant.length > 0 ? meant : [null]).map((id) => at(farPlanPath({ source, host, section: id })));
}

/** The sections that are left, if there are several and tasks.json says that none of them builds on another. */
function independentSections({ repo }: Project, source: string, { flags }: Command): string[] {
  const deliveries = readTrackedDeliveries(loadPlan(source, planContext(repo, flags, [])), repo);
  const areIndependent = deliveries.every(
    ({ id, tracked }) => tracked?.blocked_by.length === 0 && /^[\w.-]+$/.test(id),
  );
  const left = deliveries.filter(({ tracked }) => tracked?.marked !== 'completed');
  return deliveries.length > 1 && areIndependent ? left.map(({ id }) => id) : [];
}
