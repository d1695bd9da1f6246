import { unlessRefused } from '../../errors.ts';
import { loadPlan } from '../../project/plans/load.ts';
import { farPlanPath, shareSections, splitFarPlan } from '../../project/plans/name.ts';
import { planContext, readTrackedDeliveries } from '../../project/plans/reading.ts';
import { findTask, isAmong } from '../../workflow/queries.ts';
import type { Run } from '../../workflow/state.ts';
import type { RunCommand } from '../commands/runs.ts';
import { requireEnv } from '../context.ts';
import type { Project } from '../project.ts';

type Command = RunCommand<'run'>;

/**
 * Where a `klique run` takes place: on the host that is named, else where the plan has an unfinished run, else here.
 * On a host that gives independent PR sections a site each, it is a command for each site.
 */
export async function placeRun(project: Project, command: Command, on: string | undefined): Promise<Command[]> {
  const { source = command.plan, host: named, section = null } = splitFarPlan(command.plan) ?? {};
  const host = on ?? named;
  /** Which of a site's sections the command is about. That is "" if none, and null if it takes the whole plan. */
  const askedOf = (plan: string) => {
    const own = splitFarPlan(plan)?.section?.split(',');
    return own ? own.filter((id) => isAmong(id, command.pr ?? null)).join(',') : command.pr;
  };
  const at = (plan: string) => ({ ...command, plan, pr: command.only ? null : askedOf(plan) || command.pr });
  const { only } = command;
  const hasTask = (run: Run | undefined) => only === null || (run && unlessRefused(() => findTask(run, only)));
  const isAsked = (plan: string) =>
    !splitFarPlan(plan)?.section || (askedOf(plan) && hasTask(project.runOf(plan)?.run));
  if (section !== null && on === undefined) return [at(command.plan)];
  const known = project.runsOfFile(host ? farPlanPath({ source, host, section: null }) : source);
  const unfinished = known.filter(({ plan, mode }) => mode !== 'finished' && isAsked(plan));
  const resumed = command.fresh ? [] : unfinished.map(({ plan }) => plan);
  if (resumed.length > 0 && (host === undefined || resumed.some((plan) => !splitFarPlan(plan)?.section)))
    return resumed.map(at);
  if (host === undefined) return [command];

  const { transportOfHost } = await import('../../sites/hosts.ts');
  const splits = transportOfHost(project.home, host, requireEnv(project)).sitePer === 'section';
  const groups = splits && !command.only && !command.queue ? independentGroups(project, source, command) : [];
  const meant = groups.map((ids) => farPlanPath({ source, host, section: ids.join(',') })).filter(isAsked);
  // Sections that were left out before, or whose site could not start, join those under way.
  const hasRun = (plan: string) => known.some((one) => shareSections(one.plan, plan));
  if (resumed.length > 0) return [...resumed, ...meant.filter((plan) => !hasRun(plan))].map(at);
  return (meant.length > 0 ? meant : [farPlanPath({ source, host, section: null })]).map(at);
}

/** The sections that are left, with those that build on each other together. Empty unless that makes several groups. */
function independentGroups({ repo }: Project, source: string, { flags }: Command): string[][] {
  const deliveries = readTrackedDeliveries(loadPlan(source, planContext(repo, flags, [])), repo);
  if (!deliveries.every(({ id, tracked }) => tracked && /^[\w.-]+$/.test(id))) return [];
  const left = deliveries.filter(({ tracked }) => tracked?.marked !== 'completed');
  const groupOf = new Map(left.map(({ id }) => [id, id]));
  for (const { id, tracked } of left)
    for (const blocker of tracked?.blocked_by ?? []) {
      const [from, to] = [groupOf.get(id), groupOf.get(blocker)];
      if (to && to !== from) for (const [member, group] of groupOf) if (group === from) groupOf.set(member, to);
    }
  const groups = [...new Set(groupOf.values())].map((group) =>
    left.flatMap(({ id }) => (groupOf.get(id) === group ? id : [])),
  );
  return groups.length > 1 ? groups : [];
}
