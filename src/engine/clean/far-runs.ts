import { existsSync } from 'node:fs';
import { planName } from '../../project/plans/name.ts';
import { findHost } from '../../sites/hosts.ts';
import type { FarRun } from '../../store/far-runs.ts';
import { count } from '../../text/words.ts';
import { removeFarRun } from '../sites/remove-run.ts';
import type { Sites } from '../sites/sites.ts';
import { unfinishedAs, whyAwaitsMerge, whyStoodOn } from './still-needed.ts';
import type { Candidate, Sweep, Verdict } from './sweep.ts';

/** The runs on other hosts, and the sites that have none. Looking makes no connection. */
export function farRuns(sites: Sites, sweep: Sweep): Candidate[] {
  const { runs, sites: all } = sites.copies.records;
  const ofRuns = Object.entries(runs).flatMap(([plan, record]): Candidate[] => {
    const { repo } = record;
    const inspect = async () => inspectRun(sites, sweep, plan, record);
    return sweep.includes(repo) ? [{ kind: 'far', name: plan, repo, label: planName(plan, repo), inspect }] : [];
  });
  const unused = Object.entries(all).flatMap(([name, { host }]): Candidate[] => {
    const link = sites.link(name, sweep.scope.env);
    if (link.isInUse || sites.copies.plansOn(name).length > 0) return [];
    const remove = async () => ({ stays: await sites.remove(link) });
    const label = `what klique has on ${host}, which has no run`;
    return [{ kind: 'far', name, repo: null, label, inspect: async () => ({ facts: {}, remove }) }];
  });
  return [...ofRuns, ...unused];
}

/** `--gone`: the runs whose checkout is deleted, and all on a host that the config no longer has. Nothing is done there. */
export function goneFarRuns(sites: Sites, { home, scope }: Sweep): Candidate[] {
  const { copies } = sites;
  return Object.entries(copies.records.sites).flatMap(([name, { host }]): Candidate[] => {
    const hasHost = findHost(home, host) !== undefined;
    const plans = copies.plansOn(name).filter((plan) => !hasHost || !existsSync(copies.records.runs[plan]?.repo ?? ''));
    if (hasHost && plans.length === 0) return [];
    const remove = async () => {
      for (const plan of plans) copies.forget(plan);
      // A later clean would remove a run's own site unseen, with work that was never fetched.
      if (!hasHost || sites.link(name, scope.env).transport.sitePer !== 'host') sites.forget(name);
      return {};
    };
    const why = hasHost ? 'The checkout is gone.' : 'Your config no longer has that host.';
    const notes = [`${why} Whatever is on ${host} stays there, and any run goes on.`];
    const label = `the record of ${count(plans.length, 'run')} on ${host}`;
    return [{ kind: 'far', name, repo: null, label, inspect: async () => ({ facts: { notes }, remove }) }];
  });
}

function inspectRun(sites: Sites, { scope }: Sweep, plan: string, record: FarRun): Verdict {
  const { copies } = sites;
  const stays = whyNeeded(sites, plan, record);
  if (stays) return { facts: { stays } };
  const link = sites.link(record.site, scope.env);
  const remove = async () => {
    const kept = await link.use(plan, (connection) => removeFarRun(sites, link, connection, plan));
    if (kept) return { stays: kept };
    const isLast = copies.plansOn(link.name).every((other) => other === plan);
    const refusal = isLast && !link.isInUse ? await sites.remove(link) : null;
    copies.forget(plan);
    return refusal ? { notes: [`The rest of what klique has on ${link.site.host} stays, as ${refusal}.`] } : {};
  };
  return {
    facts: { notes: [`Its worktrees on ${link.site.host} go, and so does its record here. Its work is fetched.`] },
    remove,
  };
}

function whyNeeded({ copies }: Sites, plan: string, record: FarRun): string | null {
  if ((record.is_lost || record.is_replaced) && !record.is_moving) return null;
  const run = copies.run(plan);
  if (run && run.mode !== 'finished') return `it is ${unfinishedAs(run)}`;
  if (record.is_moving) return 'its work has not all been fetched';
  const others = Object.keys(copies.records.runs).flatMap((other) => copies.run(other) ?? []);
  return run ? (whyAwaitsMerge(run) ?? whyStoodOn(run.id, others)) : null;
}
