import { randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { adapterNamed } from '../../agents/adapters.ts';
import { requireProgram, resolveProgram } from '../../agents/programs.ts';
import { KliqueError } from '../../errors.ts';
import { loadConfig } from '../../project/config/load.ts';
import { instanceConsent, requireConsent } from '../../project/consent.ts';
import { requireSandbox } from '../../project/doctor/sandbox.ts';
import type { Params, Reply } from '../../protocol/methods.ts';
import { type Instance, promptPath } from '../../store/instances.ts';
import { writeDurably } from '../../system/files.ts';
import { requireBranchName, requireIdentity, resolveBase } from '../../system/git/checkout.ts';
import { Git } from '../../system/git/git.ts';
import { listRefs } from '../../system/git/refs/refs.ts';
import { oneLine, printable } from '../../text/printable.ts';
import { slug } from '../../text/words.ts';
import { termsInForce } from '../../workflow/state/sandbox.ts';
import type { Runs } from '../loop/runs.ts';
import { channelsIn } from '../notifications/notify.ts';
import { start } from './agent.ts';
import type { Instances } from './instances.ts';

const MAX_TITLE = 200;

/** `klique new`. Whatever can be known to be wrong is refused before anything is made. */
export async function createInstance(
  runs: Runs,
  instances: Instances,
  request: Params<'newInstance'>,
): Promise<Reply<'newInstance'>> {
  const { repo, env, profile } = request;
  const { home } = runs;
  const title = oneLine(request.title);
  if (!title || title.length > MAX_TITLE)
    throw new KliqueError(`An instance needs a title of 1 to ${MAX_TITLE} characters.`, '');
  const { config } = loadConfig(home.folder, repo);
  if (profile && !config.profiles?.[profile]) {
    throw new KliqueError(
      `There is no profile "${profile}".`,
      `The config has: ${Object.keys(config.profiles ?? {}).join(', ') || 'none'}.`,
    );
  }
  const programs = { config, program: request.program ?? undefined, repo, env };
  requireConsent(instanceConsent(profile, programs), request.agreed);
  const agent = resolveProgram(profile, programs);
  requireProgram(agent, 'instance', programs);
  const git = new Git(repo, env);
  const sandbox = termsInForce(config.sandbox, request.sandbox);
  await requireSandbox(home, sandbox, git, [agent]);
  const base = await resolveBase(git, request.base);
  await requireIdentity(git);
  const wanted = config.branch_prefix + slug(title, 'instance');
  await requireBranchName(git, wanted, 'Change the title, or "branch_prefix" in the config.');
  // A name that a remote has is taken too: a push would land on somebody's work.
  const refs = await listRefs(git, ['refs/heads/', 'refs/remotes/']);
  const branches = refs.map(({ ref }) => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, ''));

  // Nothing is awaited from here to the save, so two requests cannot take one title or branch.
  const others = instances.all.filter((other) => other.repo === repo);
  if (others.some((other) => other.title === title))
    throw new KliqueError(`There is an instance "${title}" already.`, 'Choose another title.');
  const planned = Object.values(runs.unfinished).flatMap((run) => (run.repo === repo ? run.deliveries : []));
  const id = randomBytes(4).toString('hex');
  const branch = freeName(wanted, new Set([...branches, ...[...others, ...planned].map((other) => other.branch)]));
  const instance: Instance = {
    id,
    repo,
    title,
    branch,
    own_branch: branch,
    base,
    worktree: home.instance(id, 'worktree', slug(title, 'instance')),
    agent,
    autoyes: request.autoyes && adapterNamed(agent.adapter).hasHooks,
    setup: config.setup,
    notify: channelsIn(config),
    timeout_seconds: config.command_timeout_seconds,
    sandbox,
    paused: false,
    launches: 0,
    session: null,
    error: null,
    has_pr: false,
    pr_url: null,
  };
  mkdirSync(home.instance(id), { recursive: true, mode: 0o700 });
  if (request.prompt?.trim()) writeDurably(promptPath(home, instance), printable(request.prompt.trim()));
  instances.monitor.set(id, { busy: 'starting' });
  instances.save([...instances.all, instance]);

  const started = instances.enqueue(id, 'starting', env, start);
  // Without a client to tell, a failure stays on the instance, where the list shows it.
  await (request.wait ? started : void started.catch(() => null));
  const remark =
    request.autoyes && !instance.autoyes
      ? ` --autoyes has no effect: ${agent.argv[0]} has no hook to approve through.`
      : '';
  return {
    id,
    message: `Made "${title}" on the branch ${instance.branch}${sandbox ? ', in the sandbox' : ''}.${remark}`,
  };
}

function freeName(wanted: string, taken: ReadonlySet<string>): string {
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted}-${number}`;
  return name;
}
