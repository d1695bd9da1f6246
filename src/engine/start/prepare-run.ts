import { randomBytes } from 'node:crypto';
import { basename, join } from 'node:path';
import { loginOf } from '../../agents/login.ts';
import { requireProgram } from '../../agents/programs.ts';
import { KliqueError } from '../../errors.ts';
import { withoutCredentials } from '../../forges/address.ts';
import { warningsBeforeRun } from '../../project/doctor/before-run.ts';
import { requireSandbox } from '../../project/doctor/sandbox.ts';
import { planName } from '../../project/plans/name.ts';
import { askedIn } from '../../project/plans/one-off.ts';
import { outlineOf } from '../../project/plans/outline.ts';
import { folderOfPlan, packageOf } from '../../project/plans/package-folder.ts';
import { planContext, topicOfPlan } from '../../project/plans/reading.ts';
import { gateModeIn, trackingPath } from '../../project/trackers/tracking-file.ts';
import type { Params } from '../../protocol/methods.ts';
import { basicEnvironment, findProgram } from '../../system/environment/environment.ts';
import { requireIdentity, resolveBase } from '../../system/git/checkout.ts';
import { Git } from '../../system/git/git.ts';
import { readRemotes, requireRemote } from '../../system/git/remote.ts';
import { readBlob } from '../../system/git/trees/objects.ts';
import { bullets, slug } from '../../text/words.ts';
import { ROLE_NAMES } from '../../wording/terms.ts';
import { remotesOf } from '../../workflow/delivery/deliveries.ts';
import type { FoundBranch } from '../../workflow/events.ts';
import { hasFinished } from '../../workflow/queries.ts';
import { requireSameSections } from '../../workflow/run/reconcile.ts';
import { termsInForce } from '../../workflow/state/sandbox.ts';
import type { Flags, Role, Run, Settings } from '../../workflow/state.ts';
import { agentsOf, allReviewers } from '../../workflow/task/roles.ts';
import type { Runs } from '../loop/runs.ts';
import { FilesInForce } from '../plan-and-config/files-in-force.ts';
import { settingsOf } from '../plan-and-config/settings.ts';
import { admit } from '../queue/admission.ts';
import { templateOf } from '../steps/agent/brief-input.ts';
import { EarlierRun, stoppedBeforeWork } from './earlier-run.ts';
import { inspectBranches } from './inspect-branches.ts';
import { requireSomethingToRun, type StartRequest, seedOfReview, withReview } from './review-run.ts';
import { remarksOn, remarksOnReview } from './start-remarks.ts';
import { requireNoTwin } from './twin-run.ts';

/**
 * Works out what a `klique run` means, and changes nothing. Whatever can be known to be wrong is refused here.
 * `need` gets each look at this machine's set-up, so that a dry run can list what is missing and go on.
 */
export async function prepareRun(runs: Runs, given: StartRequest, need: (look: () => unknown) => unknown) {
  const request = withReview(given, runs.run(given.plan));
  const { plan, repo, env } = request;
  const git = new Git(repo, env);
  const known = runs.run(plan);
  // A run that has finished is asked about afresh, so it takes the files as they are.
  const goesOn = known?.mode !== 'finished' && known?.repo === repo && !request.fresh;
  const inForce = new FilesInForce(runs.home, repo, known && { id: known.id, confirmed: known.confirmed && goesOn });
  const { config, warnings } = inForce.config();
  const readAs = {
    ...(request.fresh ? {} : known?.flags),
    ...request.flags,
    ...folderOfRun(request, known, inForce, config.allow_checks),
  };
  const topic = goesOn && known.confirmed ? known.topic : undefined;
  const read = () => inForce.plan(plan, { ...planContext(repo, readAs, config.allow_checks), topic });
  // The earlier reading ends with its run: once that is declined, or the file holds another plan.
  if (known && readAs.earlier_reading)
    readAs.earlier_reading = new EarlierRun(known, request, outlineOf(read().plan)).flags.earlier_reading;
  const file = read();
  const names = { name: planName(plan, repo), topic: topicOfPlan(file) };
  if (file.plan.waitsFor.length > 0) {
    const cure = 'Finish those first, or strike them from the plan\'s "External Dependencies".';
    throw new KliqueError(`${names.name} waits for other work:\n${bullets(file.plan.waitsFor)}`, cure);
  }
  const tasks = outlineOf(file.plan);
  const deliveries = inForce.deliveries(file);
  const earlier = known && new EarlierRun(known, request, tasks);
  const { yes, open_pr, headless, sandbox, ...kept } = earlier?.flags ?? {};
  const currentBase = () => resolveBase(git, request.flags.base ?? kept.base ?? null);
  const resumed = (await earlier?.goesOn(git, currentBase)) ? known : undefined;
  if (resumed) requireSameSections(resumed, { tasks, deliveries });
  const lacksTmux = !findProgram('tmux', basicEnvironment(), '/');
  // A new run is one that the person has not said yes to.
  const flags = {
    ...kept,
    ...(resumed && yes && { yes }),
    ...(resumed && open_pr && { open_pr }),
    ...(((resumed && headless) || lacksTmux) && { headless: true }),
    ...(sandbox !== undefined && (resumed || sandbox) && { sandbox }),
    ...readAsFlags(readAs),
    ...request.flags,
  };
  const base = resumed?.base ?? (await currentBase());
  await need(() => requireIdentity(git));

  const programs = { config, program: flags.program, repo, env };
  const isQueued = Boolean(request.queue || (resumed?.queue && !hasFinished(resumed)));
  const settings = { ...settingsOf(file, programs, isQueued), prompts: inForce.prompts() };
  const reading = { tasks, deliveries, settings };
  const roles: Role[] = allReviewers(reading, tasks);
  if (request.review) requireSomethingToRun(settings, roles);
  else roles.unshift('implementer');
  if (settings.final_review && tasks.length > 1) roles.push('final-reviewer');
  for (const role of roles) {
    for (const agent of agentsOf(reading, role)) await need(() => requireProgram(agent, ROLE_NAMES[role], programs));
    templateOf({ repo, settings }, role);
  }
  const terms = termsInForce(settings.sandbox, flags.sandbox);
  await need(() =>
    requireSandbox(
      runs.home,
      terms,
      git,
      roles.flatMap((role) => agentsOf(reading, role)),
    ),
  );
  const remotes = await requireRemotes(git, base.name, settings);
  const used = remotesOf({ settings, remotes });
  const opensPullRequests =
    used !== null && request.only === null && Boolean(flags.open_pr || deliveries.some(({ section }) => section));
  const queue = admit(runs, request, { name: names.name, resumed, opensPullRequests, base: base.name });
  if (!resumed) requireNoTwin(runs, request, { ...askedIn(file.plan), tasks });

  const id = resumed?.id ?? randomBytes(4).toString('hex');
  const newRun = { plan, ...names, base, flags, reading, isFresh: request.fresh, remote: used?.push ?? null };
  const inGit = resumed ? null : await inspectBranches(runs, git, newRun);
  const carried = inGit && (await earlier?.carryOver(git, base, inGit.found));
  const found = (carried ?? inGit)?.found ?? [];
  const seed = inGit && {
    ...names,
    id,
    repo,
    base,
    is_fresh: request.fresh,
    ...askedIn(file.plan),
    auto_gate: settings.tracking_file && (await saysAuto(git, names.topic, inGit.branches)),
    worktrees: join(runs.home.worktrees, `${slug(basename(repo), 'repo')}-${id}`),
    remarks: [
      ...(lacksTmux && !request.flags.headless
        ? [
            'tmux is not installed, so the agents run headless: you cannot attach to them, and they cannot ask for permission.',
          ]
        : []),
      ...(request.review
        ? await remarksOnReview(git, request.review, warnings)
        : [
            ...inGit.remarks,
            ...(carried?.remarks ?? []),
            ...(await remarksOn(git, {
              file,
              name: names.name,
              base,
              isFresh: request.fresh,
              remote: used?.pr ?? null,
              warnings,
            })),
          ]),
      ...(await warningsBeforeRun(git, {
        home: runs.home,
        settings,
        agents: flags.headless ? [] : roles.flatMap((role) => agentsOf(reading, role)),
        implementers: request.review ? [] : agentsOf(reading, 'implementer'),
        sandbox: terms,
        remotes: opensPullRequests ? used : null,
      })),
    ],
  };

  const { only, pr, whole } = request;
  const action = {
    type: 'run_requested',
    seed: seed && request.review ? seedOfReview(seed, request.review) : seed,
    found,
    branches: inGit?.branches,
    remotes,
    reading,
    flags,
    only,
    pr,
    whole,
    queue,
    login: loginOf(env),
    site: request.site,
  } as const;
  return { id, file, inForce, action };
}

/** The plan has been read with these, so they hold for the run whether or not it is a new one. */
function readAsFlags({ items, optional, folder }: Flags): Flags {
  return { ...(items && { items }), ...(optional && { optional }), ...(folder && { folder }) };
}

async function requireRemotes(git: Git, base: string, settings: Settings): Promise<Run['remotes']> {
  const { urls, ...remotes } = await readRemotes(git, base);
  for (const key of ['push_remote', 'pr_remote'] as const) {
    const name = settings[key];
    if (name !== null) await requireRemote(git, name, key);
  }
  return {
    ...remotes,
    urls: Object.fromEntries(Object.entries(urls).map(([name, url]) => [name, withoutCredentials(url)])),
  };
}

/** An `auto` from an earlier run is in the tracking file on its branch. */
async function saysAuto(git: Git, topic: string, branches: readonly FoundBranch[]): Promise<boolean> {
  const tip = branches.at(-1)?.tip;
  const text = tip && (await readBlob(git, `${tip}:${trackingPath(topic)}`));
  return Boolean(text && gateModeIn(text, trackingPath(topic)) === 'auto');
}

/** The folder that the plan speaks from. A run keeps it wherever it is resumed, and whatever files its tasks make. */
function folderOfRun(
  request: Params<'run'>,
  known: Run | undefined,
  inForce: FilesInForce,
  allowChecks: readonly string[],
): Flags {
  const { plan, repo, flags, fresh, from = '' } = request;
  if (known?.repo === repo && !fresh && !stoppedBeforeWork(known)) return { folder: known.flags.folder };
  if (packageOf(plan, repo) === '') return { folder: undefined };
  const file = inForce.plan(plan, planContext(repo, flags, allowChecks));
  return { folder: folderOfPlan(file, repo, from) || undefined };
}
