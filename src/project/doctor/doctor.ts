import { existsSync } from 'node:fs';
import type { Home } from '../../store/home.ts';
import type { Environment } from '../../system/environment/environment.ts';
import { resolveBase } from '../../system/git/checkout.ts';
import { Git } from '../../system/git/git.ts';
import { readRemotes, requireRemote } from '../../system/git/remote.ts';
import { remotesOf } from '../../workflow/delivery/deliveries.ts';
import { forgeSettingsOf } from '../config/forge-settings.ts';
import { configPaths, loadConfig } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import { checkAgents } from './agents.ts';
import { checkHooks, checkIdentity, checkSigning } from './commits.ts';
import { checkDelivery } from './delivery.ts';
import { checkFilters } from './filters.ts';
import { type Finding, ok, orRefusal, warning, withoutSecrets } from './finding.ts';
import { checkDisk, checkGit, checkHome, checkTmux } from './machine.ts';
import { checkSandbox } from './sandbox.ts';

const REMOTE_MS = 10_000;

interface DoctorContext {
  home: Home;
  env: Environment;
  /** Null outside a repository. */
  repo: string | null;
  /** The plan that `klique run` would take has PR sections. */
  wouldPush: boolean;
}

export async function examine(context: DoctorContext): Promise<Finding[]> {
  const { home, env, repo } = context;
  const findings = await Promise.all([
    checkGit(env),
    checkTmux(env),
    orRefusal('home', async () => checkHome(home)),
    checkDisk([home.folder, ...(repo ? [repo] : [])]),
    ...(repo ? repositoryChecks(new Git(repo, env)) : []),
    orRefusal('config', () => checkConfigured(context)),
  ]);
  return findings.flat().map((finding) => withoutSecrets(finding, env));
}

function repositoryChecks(git: Git): Promise<Finding | Finding[]>[] {
  return [
    orRefusal('repository', async () => ok('repository', `${git.folder}, on ${(await resolveBase(git, null)).name}`)),
    orRefusal('identity', () => checkIdentity(git)),
    checkSigning(git, true),
    orRefusal('hooks', () => checkHooks(git)),
    orRefusal('filters', () => checkFilters(git, true)),
  ];
}

/** The checks that need the config. It throws if that cannot be read. */
async function checkConfigured({ home, env, repo, wouldPush }: DoctorContext): Promise<Finding[]> {
  const folder = repo ?? home.path('engine');
  const { config, warnings } = loadConfig(home.folder, folder);
  const [agents, sandbox, remote] = await Promise.all([
    orRefusal('agent', () => checkAgents(home, { config, program: undefined, repo: folder, env })),
    checkSandbox(home, config.sandbox, new Git(folder, env)),
    repo ? orRefusal('push', () => checkRemote(new Git(repo, env), config, wouldPush)) : [],
  ]);
  return [
    ok('config', configPaths(home.folder, folder).filter(existsSync).join(', ') || 'none, so the defaults apply'),
    ...warnings.map((text) => warning('config', text, 'Correct it or take it out.')),
    ...(repo
      ? [checkVerify(config), ...otherCommands(config), ...agents]
      : agents.filter(({ subject }) => subject !== 'trust')),
    ...sandbox,
    ...remote,
  ];
}

function checkVerify({ verify, verify_delivery: slow }: Config): Finding {
  if (verify.length > 0) return ok('checks', verify.join('; '));
  const text = `No "verify" command is set, so only a plan's own checks run${slow.length > 0 ? ' after each task' : ''}.`;
  return warning('checks', text, 'klique init finds your tests.');
}

function otherCommands({ format, verify_delivery: slow }: Config): Finding[] {
  return Object.entries({ 'slow checks': slow, format }).flatMap(([subject, commands]) =>
    commands.length > 0 ? ok(subject, commands.join('; ')) : [],
  );
}

async function checkRemote(git: Git, config: Config, wouldPush: boolean): Promise<Finding[]> {
  const base = await resolveBase(git, null).catch(() => null);
  if (!base) return [];
  for (const key of ['push_remote', 'pr_remote'] as const) if (config[key]) await requireRemote(git, config[key], key);
  const settings = forgeSettingsOf(config);
  const remotes = remotesOf({ settings, remotes: await readRemotes(git, base.name) });
  if (!remotes) return [ok('push', 'no remote, so finished work stays on its branch')];
  const findings = await checkDelivery(git, remotes, settings, REMOTE_MS);
  return findings.map((finding) =>
    finding.level === 'problem' && !wouldPush
      ? { ...finding, level: 'warning', cure: `${finding.cure}\nThis matters only to a run that opens pull requests.` }
      : finding,
  );
}
