import { existsSync } from 'node:fs';
import type { Home } from '../../store/home.ts';
import type { Environment } from '../../system/environment/environment.ts';
import { resolveBase } from '../../system/git/checkout.ts';
import { Git } from '../../system/git/git.ts';
import { readRemotes } from '../../system/git/remote.ts';
import { remotesOf } from '../../workflow/delivery/deliveries.ts';
import { forgeSettingsOf } from '../config/forge-settings.ts';
import { configPaths, loadConfig } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import { checkAgents } from './agents.ts';
import { checkHooks, checkIdentity, checkSigning } from './commits.ts';
import { checkDelivery } from './delivery.ts';
import { checkFilters } from './filters.ts';
import { type Finding, ok, orRefusal, problem, warning, withoutSecrets } from './finding.ts';
import { checkDisk, checkGit, checkHome, checkTmux } from './machine.ts';

const REMOTE_MS = 10_000;

export interface DoctorContext {
  home: Home;
  env: Environment;
  /** It is null outside a repository. */
  repo: string | null;
  /** The plan that `klique run` would take has PR sections. */
  wouldPush: boolean;
}

export async function examine(context: DoctorContext): Promise<Finding[]> {
  const { home, env, repo } = context;
  const findings = await Promise.all([
    checkGit(env),
    checkTmux(env),
    orRefusal('home', () => [checkHome(home)]),
    checkDisk([home.folder, ...(repo ? [repo] : [])]),
    repo ? checkRepository(new Git(repo, env)) : [],
    orRefusal('config', () => checkConfigured(context)),
  ]);
  return findings.flat().map((finding) => withoutSecrets(finding, env));
}

async function checkRepository(git: Git): Promise<Finding[]> {
  const findings = await Promise.all([
    orRefusal('repository', async () => [ok('repository', `${git.folder}, on ${(await resolveBase(git, null)).name}`)]),
    orRefusal('identity', async () => [await checkIdentity(git)]),
    checkSigning(git, true),
    orRefusal('hooks', async () => [await checkHooks(git)]),
    orRefusal('filters', () => checkFilters(git, true)),
  ]);
  return findings.flat();
}

/** All that depends on a config that can be read. */
async function checkConfigured({ home, env, repo, wouldPush }: DoctorContext): Promise<Finding[]> {
  const folder = repo ?? home.path('engine');
  const { config, warnings } = loadConfig(home.folder, folder);
  const [agents, remote] = await Promise.all([
    orRefusal('agent', () => checkAgents(home, { config, program: undefined, repo: folder, env })),
    repo ? orRefusal('push', () => checkRemote(new Git(repo, env), config, wouldPush)) : [],
  ]);
  const checks =
    config.verify.length > 0
      ? ok('checks', config.verify.join('; '))
      : warning(
          'checks',
          'No "verify" command is set, so only a plan\'s own checks run.',
          'klique init finds your tests.',
        );
  return [
    ok('config', configPaths(home.folder, folder).filter(existsSync).join(', ') || 'none, so the defaults apply'),
    ...warnings.map((text) => warning('config', text, 'Correct it or take it out.')),
    ...(repo ? [checks, ...agents] : agents.filter(({ subject }) => subject !== 'trust')),
    ...remote,
  ];
}

async function checkRemote(git: Git, config: Config, wouldPush: boolean): Promise<Finding[]> {
  const base = await resolveBase(git, null).catch(() => null);
  if (!base) return [];
  const { urls, ...usual } = await readRemotes(git, base.name);
  const missing = (['push_remote', 'pr_remote'] as const).find(
    (key) => config[key] && !Object.hasOwn(urls, config[key]),
  );
  if (missing) {
    const text = `The config's "${missing}" is "${config[missing]}", but there is no such remote.`;
    return [problem('push', text, 'Add it with "git remote add", or change the config.')];
  }
  const settings = forgeSettingsOf(config);
  const remotes = remotesOf({ settings, remotes: { ...usual, urls } });
  if (!remotes) return [ok('push', 'no remote, so finished work stays on its branch')];
  const findings = await checkDelivery(git, remotes, settings, REMOTE_MS);
  return findings.map((finding) =>
    finding.level === 'problem' && !wouldPush
      ? { ...finding, level: 'warning', cure: `${finding.cure}\nThis matters only to a run that opens pull requests.` }
      : finding,
  );
}
