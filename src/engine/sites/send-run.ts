import { existsSync } from 'node:fs';
import { KliqueError } from '../../errors.ts';
import { loadConfig } from '../../project/config/load.ts';
import { keepCopy, loadPlan, type PlanFile, requireTasks } from '../../project/plans/load.ts';
import { type FarPlan, planName, splitFarPlan } from '../../project/plans/name.ts';
import { planContext } from '../../project/plans/reading.ts';
import type { Params, Reply } from '../../protocol/methods.ts';
import type { SiteConnection } from '../../sites/connection.ts';
import { findHost, requireHost, settingsOfSite, transportOfHost } from '../../sites/hosts.ts';
import type { FarRun } from '../../store/far-runs.ts';
import { resolveBase } from '../../system/git/checkout.ts';
import { Git } from '../../system/git/git.ts';
import { currentBranch, fullRefName } from '../../system/git/refs/refs.ts';
import type { Flags } from '../../workflow/state.ts';
import { filesOfPlan } from './files-to-send.ts';
import type { SiteLink } from './link.ts';
import { consentFor, namedThings, sendPrivateFiles, variablesOf } from './private-things.ts';
import { remarksOnNewFiles, remarksOnSending } from './remarks.ts';
import { removeFarRun } from './remove-run.ts';
import { requireNoRival } from './rivals.ts';
import { sendConfig } from './send-checkout.ts';
import { sendPlan } from './send-plan.ts';
import type { Sites } from './sites.ts';
import { steer } from './steer.ts';

type Request = Params<'run'>;

/** `klique run` for a plan on a host: sends what the run needs, and then the request. */
export async function sendRun(sites: Sites, request: Request, { source, host }: FarPlan): Promise<Reply<'run'>> {
  const { plan, repo, env, queue } = request;
  const { runs } = sites.copies.records;
  // What is wrong here is refused before any connection is made.
  requireNoRival(sites, plan);
  await resolveBase(new Git(repo, env), request.flags.base ?? null);
  // A run goes on from the site's copy of a plan that has gone.
  const file = existsSync(source) || !runs[plan] ? readPlan(sites, request, source) : null;
  await namedThings(new Git(repo, env), findHost(sites.home, host) ?? {});
  const known = runs[plan];
  const { link, isNew } = known ? { link: sites.link(known.site, env), isNew: false } : sites.siteFor(host, env);
  try {
    if (queue?.stack_on && runs[queue.stack_on]?.site !== link.name) {
      const problem = `${planName(plan, repo)} cannot stand on ${planName(queue.stack_on, repo)}, which runs elsewhere.`;
      throw new KliqueError(problem, 'Leave out --stack.');
    }
    const send = (connection: SiteConnection) => sendAndStart(sites, link, connection, request, file);
    return { after: (await link.use(plan, (connection) => link.sending.runExclusive(() => send(connection)))) ?? 0 };
  } finally {
    await sites.removeIfUnused(link, isNew);
  }
}

/** What `--dry-run` adds for a far run. It makes no connection. */
export async function previewSending(sites: Sites, request: Request, { source, host }: FarPlan): Promise<string[]> {
  const git = new Git(request.repo, request.env);
  const { place } = transportOfHost(sites.home, host, request.env);
  const files = await filesOfPlan(git, readPlan(sites, request, source));
  const offered = await namedThings(git, requireHost(sites.home, host));
  return remarksOnSending(git, { host, place, ...files, offered });
}

async function sendAndStart(
  sites: Sites,
  link: SiteLink,
  connection: SiteConnection,
  request: Request,
  file: PlanFile | null,
) {
  const { copies, home } = sites;
  const { plan, repo, env, flags, only, pr, whole, fresh, queue, from = '' } = request;
  const git = new Git(repo, env);
  await link.pull(connection, [plan], true);
  if (copies.records.runs[plan]?.is_replaced) {
    const stays = await removeFarRun(sites, link, connection, plan);
    if (stays) throw new KliqueError(`The plan's earlier run on ${link.site.host} cannot go, as ${stays}.`, '', 1);
    copies.drop(plan);
  }
  const [known, last] = [copies.records.runs[plan], copies.run(plan)];
  const resumed = last?.confirmed && last.mode !== 'finished' && !fresh ? known : undefined;
  const named = await namedThings(git, settingsOfSite(home, link.site));
  // A finished run keeps its --yes, and so asks nothing when it has more to do.
  const keepsYes = last?.flags.yes && !fresh && !flags.yes && !known?.is_lost;
  const { notes, ...consent } = consentFor(named, (keepsYes ? known : resumed)?.agreed ?? null, flags.yes ?? false);
  await sendConfig(connection, home);

  // As for a run here, a switch of branch changes nothing of its plan.
  const hasSwitched = resumed !== undefined && resumed.head !== (await currentBranch(git));
  const files = file && !hasSwitched ? { file, ...(await filesOfPlan(git, file)) } : null;
  const given = flagsOf(sites, request);
  const sections = splitFarPlan(plan)?.section ?? null;
  const ofOthers = copies.unfinishedOf(link.name, repo).flatMap(({ sent }) => sent);
  const sent = files && (await sendPlan(connection, git, { ...files, flags: given, sections, ofOthers, known }));
  if (resumed && files) notes.push(...(await remarksOnNewFiles(git, files.paths, resumed.sent)));
  if (hasSwitched)
    notes.push(`Your checkout has left ${resumed.head ?? 'its commit'}, so the plan was not sent again.`);

  const placed = sent ?? known;
  if (!placed)
    throw new KliqueError(`There is no plan at ${plan}.`, 'klique plan list shows the plans that klique finds.');
  const follows = resumed ? resumed.follows : (sites.stored.list().at(-1)?.id ?? null);
  const first = { site: link.name, repo, run: null, saved: [], is_moving: true, is_unplaced: false };
  // A pull may be under way, so a record stays the same object.
  const record: FarRun = Object.assign(known ?? first, placed, consent, {
    follows,
    flags: given,
    notes: [...notes, ...(sent?.notes ?? [])],
  });
  if (!resumed) delete copies.records.runs[plan];
  copies.records.runs[plan] = record;
  await sendPrivateFiles(connection, record);
  sites.environments.set(plan, env);

  const { offered } = consent;
  const place = { host: link.site.host, place: link.transport.place };
  const remarks = files ? await remarksOnSending(git, { ...place, ...files, offered }) : (last?.site?.remarks ?? []);
  const command = {
    ...({ kind: 'run', plan: record.there.plan, only, pr, whole, fresh } as const),
    flags: { ...flags, base: flags.base && (await portableBase(git, flags.base)) },
    queue: queue && { stack_on: copies.records.runs[queue.stack_on ?? '']?.there.plan ?? null },
    site: {
      name: link.name,
      last_question: copies.records.last_question,
      remarks,
      has_variables: offered.env.length > 0,
      sections,
    },
  };
  const after = await steer(sites, link, connection, plan, {
    from,
    command,
    variables: variablesOf(sites, record, env),
  });
  if (files && record.run) keepCopy(files.file, home.run(record.run.id));
  return after;
}

/** These come from the record and not from the site, which must not choose what is sent to it. */
function flagsOf({ copies }: Sites, { plan, flags, fresh }: Request): Flags {
  const { base, branch, items, optional } = { ...(fresh ? {} : copies.records.runs[plan]?.flags), ...flags };
  return { base, branch, items, optional };
}

function readPlan(sites: Sites, request: Request, source: string): PlanFile {
  const { repo } = request;
  const { allow_checks: allowed } = loadConfig(sites.home.folder, repo).config;
  return requireTasks(loadPlan(source, planContext(repo, flagsOf(sites, request), allowed)), repo);
}

/** A name such as `main~2` or `@{u}` would mean something else there. */
async function portableBase(git: Git, base: string): Promise<string> {
  const ref = await fullRefName(git, base);
  return ref === base || ref.endsWith(`/${base}`) ? base : (await resolveBase(git, base)).commit;
}
