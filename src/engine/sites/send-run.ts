import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { KliqueError } from '../../errors.ts';
import { loadConfig } from '../../project/config/load.ts';
import { keepCopy, loadPlan, type PlanFile, requireTasks } from '../../project/plans/load.ts';
import { type FarPlan, oneOffName, planName, shareSections, sourceOf } from '../../project/plans/name.ts';
import { deliveriesOf, planContext, topicOfPlan } from '../../project/plans/reading.ts';
import { tasksJsonPath } from '../../project/trackers/tasks-json/tasks-json.ts';
import type { Params, Reply } from '../../protocol/methods.ts';
import type { SiteConnection } from '../../sites/connection.ts';
import { requireHost, settingsOfSite, transportOfHost } from '../../sites/hosts.ts';
import type { FarRun } from '../../store/far-runs.ts';
import { readIfPresent } from '../../system/files.ts';
import { resolveBase } from '../../system/git/checkout.ts';
import { Git } from '../../system/git/git.ts';
import { currentBranch, fullRefName } from '../../system/git/refs/refs.ts';
import { isWithin } from '../../system/paths.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { branchName } from '../../workflow/delivery/deliveries.ts';
import { isLive } from '../../workflow/queries.ts';
import type { Flags, Run } from '../../workflow/state.ts';
import { filesOfPlan, readFiles } from './files-to-send.ts';
import type { SiteLink } from './link.ts';
import { NOTHING, namedThings, onlyAgreed, sendPrivateFiles, variablesOf } from './private-things.ts';
import { remarksOnSending } from './remarks.ts';
import { sendCheckout, sendConfig } from './send-checkout.ts';
import type { Sites } from './sites.ts';
import { steer } from './steer.ts';

type Request = Params<'run'>;

/** `klique run` for a plan on a host: sends what the run needs, and then the request. */
export async function sendRun(sites: Sites, request: Request, farPlan: FarPlan): Promise<Reply<'run'>> {
  const { plan, repo, env } = request;
  requireNoRival(sites, plan, repo);
  const stackOn = request.queue?.stack_on;
  const known = sites.copies.records.runs[plan];
  const below = stackOn ? sites.copies.records.runs[stackOn] : undefined;
  // What is wrong here is refused before any connection is made.
  const git = new Git(repo, env);
  await resolveBase(git, request.flags.base ?? null);
  const last = sites.copies.run(plan);
  const file = existsSync(farPlan.source) || !last ? readPlan(sites, request, farPlan, last) : null;

  const { link, isNew } = known
    ? { link: sites.link(known.site, env), isNew: false }
    : sites.siteFor(farPlan.host, env);
  try {
    if (stackOn && below?.site !== link.name)
      throw new KliqueError(
        `${planName(plan, repo)} cannot stand on ${planName(stackOn, repo)}, which runs elsewhere.`,
        'Leave out --stack.',
      );
    const after = await link.use(plan, (connection) =>
      link.sending.runExclusive(async () => {
        await link.pull(connection, [plan], true);
        const { record, site } = await sendAll(sites, link, connection, request, file);
        const { flags, only, pr, whole, fresh, queue, from = '' } = request;
        const command = {
          ...({ kind: 'run', plan: record.there.plan, only, pr, whole, fresh, site } as const),
          flags: { ...flags, base: flags.base && (await portableBase(git, flags.base)) },
          queue: queue && { ...queue, stack_on: below?.there.plan ?? null },
        };
        sites.environments.set(plan, env);
        return steer(sites, link, connection, plan, { from, command, variables: variablesOf(sites, record, env) });
      }),
    );
    const id = sites.copies.records.runs[plan]?.run?.id;
    if (id && file && !sites.copies.records.runs[plan]?.notes.includes(otherBranchNote(known)))
      keepCopy(file, sites.home.run(id));
    return { after: after ?? 0 };
  } finally {
    await sites.removeIfUnused(link, isNew);
  }
}

/** What `--dry-run` adds for a far run. It makes no connection. */
export async function previewSending(sites: Sites, request: Request, farPlan: FarPlan): Promise<string[]> {
  const { host } = farPlan;
  const git = new Git(request.repo, request.env);
  const { place } = transportOfHost(sites.home, host, request.env);
  const files = await filesOfPlan(git, readPlan(sites, request, farPlan, undefined));
  return remarksOnSending(git, {
    host,
    place,
    ...files,
    offered: await namedThings(git, requireHost(sites.home, host)),
  });
}

/** Two runs of one plan would build the same tasks on the same branches. Sections with sites of their own do not. */
export function requireNoRival({ copies, stored }: Sites, plan: string, repo: string): void {
  const source = sourceOf(plan);
  const rivals = [source, ...Object.keys(copies.records.runs)].filter(
    (other) => other !== plan && sourceOf(other) === source && shareSections(plan, other),
  );
  const rival = rivals.map((other) => copies.run(other) ?? stored.run(other)).find((run) => run && isLive(run));
  if (!rival) return;
  throw new KliqueError(
    `${planName(source, repo)} has a run ${rival.far ? `on ${rival.far.host}` : 'here'} that is ${rival.mode}.`,
    `Stop that first, and the new one goes on from its commits: klique stop ${shellQuote(rival.name)}`,
  );
}

function readPlan(
  { home }: Sites,
  { repo, flags, fresh }: Request,
  { source }: FarPlan,
  last: Run | undefined,
): PlanFile {
  const { allow_checks: allowed } = loadConfig(home.folder, repo).config;
  const readAs = { ...(fresh ? {} : last?.flags), ...flags };
  return requireTasks(loadPlan(source, planContext(repo, readAs, allowed)), repo);
}

/** `file` is null for a plan that is gone, whose run goes on from the site's copy. */
async function sendAll(
  sites: Sites,
  link: SiteLink,
  connection: SiteConnection,
  request: Request,
  file: PlanFile | null,
) {
  const { plan, repo, env, flags, fresh } = request;
  const { copies, home } = sites;
  const git = new Git(repo, env);
  const [known, last, head] = [copies.records.runs[plan], copies.run(plan), await currentBranch(git)];
  const goesOn = last?.confirmed === true && last.mode !== 'finished' && !fresh;
  const named = await namedThings(git, settingsOfSite(home, link.site));
  const offered = goesOn && known ? onlyAgreed(named, known.agreed) : named;
  const agreed = goesOn || flags.yes ? offered : NOTHING;
  const held = [...named.env, ...named.files].filter((name) => ![...offered.env, ...offered.files].includes(name));
  const notes =
    held.length > 0 ? [`These are not sent, as the run's start question did not show them: ${held.join(', ')}`] : [];
  await sendConfig(connection, home);

  let record: FarRun;
  let remarks = last?.site?.remarks ?? [];
  // As for a run here, a switch of branch changes nothing of its plan.
  if (known && (!file || (goesOn && head !== known.head))) {
    record = Object.assign(known, { offered, agreed, notes: file ? [...notes, otherBranchNote(known)] : notes });
  } else if (file) {
    const files = await filesOfPlan(git, file);
    const sent = await sendFiles(
      sites,
      link,
      connection,
      git,
      { ...(fresh ? {} : last?.flags), ...flags },
      file,
      files.paths,
      known,
    );
    const behind = sent.behind.map(
      (branch) => `Your ${branch} has commits that the run's own lacks, and they were not sent.`,
    );
    const { there, tasks_json, branches } = sent;
    const follows = goesOn && known ? known.follows : (sites.stored.list().at(-1)?.id ?? null);
    const first = { site: link.name, repo, run: null, saved: [], is_moving: true, is_unplaced: false };
    const now = {
      follows,
      there,
      head,
      sent: files.paths,
      tasks_json,
      branches,
      offered,
      agreed,
      notes: [...notes, ...behind],
    };
    record = Object.assign(known ?? first, now);
    remarks = [
      ...(await remarksOnSending(git, { host: link.site.host, place: link.transport.place, ...files, offered })),
      ...behind,
    ];
  } else throw new KliqueError(`There is no plan at ${plan}.`, 'klique plan list shows the plans that klique finds.');
  if (!goesOn) delete copies.records.runs[plan];
  copies.records.runs[plan] = record;
  copies.save();
  await sendPrivateFiles(connection, record);
  return { record, site: { name: link.name, remarks, has_variables: offered.env.length > 0 } };
}

async function sendFiles(
  sites: Sites,
  link: SiteLink,
  connection: SiteConnection,
  git: Git,
  flags: Flags,
  file: PlanFile,
  paths: string[],
  known: FarRun | undefined,
) {
  const { folder: repo } = git;
  const tips = await earlierWork(git, file, flags);
  const others = Object.values(sites.copies.records.runs).filter(
    (one) => one.site === link.name && one.repo === repo && one.run?.mode !== 'finished',
  );
  const files = readFiles(repo, paths);
  const kept = [...new Set([...paths, ...others.flatMap(({ sent }) => sent)])];
  const { repo: there, behind } = await sendCheckout(connection, git, { base: flags.base, branches: tips, kept });

  // The site's own tasks.json says which sections it has completed, so only the person's edit replaces it.
  const tasksJson = createHash('sha256')
    .update(readIfPresent(tasksJsonPath(file.path)) ?? '')
    .digest('hex');
  if (known?.tasks_json === tasksJson && known.run && known.there.repo === there)
    delete files[relative(repo, tasksJsonPath(file.path))];
  await connection.request('putFiles', { repo: there, files });
  const isInside = isWithin(file.path, repo) && !oneOffName(file.path);
  const { plan, launcher } = await connection.request('putPlan', {
    repo: there,
    plan: isInside ? relative(repo, file.path) : file.path,
    outside: isInside ? null : readFileSync(file.path, 'base64'),
  });
  const placed = Object.entries(tips).filter(([branch]) => !behind.includes(branch));
  const branches = {
    ...known?.branches,
    ...Object.fromEntries(placed.map(([branch, commit]) => [branch, { tip: null, placed: commit }])),
  };
  return { there: { repo: there, plan, launcher }, behind, branches, tasks_json: tasksJson };
}

/** The commit of each branch here that a run of the plan would build on. */
async function earlierWork(git: Git, file: PlanFile, flags: Flags): Promise<Record<string, string>> {
  const deliveries = deliveriesOf(file);
  const tips: Record<string, string> = {};
  for (const branch of deliveries.map((delivery) =>
    branchName(topicOfPlan(file), flags, delivery, deliveries.length),
  )) {
    const tip = await git.tipOf(branch);
    if (tip) tips[branch] = tip;
  }
  return tips;
}

/** A name such as `main~2` or `@{u}` would mean something else there. */
async function portableBase(git: Git, base: string): Promise<string> {
  const ref = await fullRefName(git, base);
  return ref === base || ref.endsWith(`/${base}`) ? base : (await resolveBase(git, base)).commit;
}

function otherBranchNote(known: FarRun | undefined): string {
  return `Your checkout is no longer on ${known?.head ?? 'the same commit'}, so the plan was not sent again.`;
}
