import { resolveProgram } from '../../agents/programs.ts';
import { loadConfig } from '../../project/config/load.ts';
import { instanceConsent, pullRequestConsent } from '../../project/consent.ts';
import type { Params } from '../../protocol/methods.ts';
import { currentBranch, listRefs } from '../../system/git/refs/refs.ts';
import { pushRemote } from '../../system/git/remote.ts';
import { askEngine } from '../connection/connection.ts';
import { requireEnv } from '../context.ts';
import type { Project } from '../project.ts';
import { instanceViews, requireInstance } from '../views/instances.ts';
import type { InstanceView } from '../views/views.ts';

/** Brings back the instances whose sessions are gone, as after a reboot, and returns all instances. */
export async function reviveInstances(project: Project): Promise<InstanceView[]> {
  if (instanceViews(project).some(({ status }) => status !== 'paused')) {
    await askEngine(project, 'revive', { repo: project.repo, env: requireEnv(project) });
    project.reload();
  }
  return instanceViews(project);
}

export function createInstance(project: Project, params: Omit<Params<'newInstance'>, 'repo' | 'env'>) {
  return askEngine(project, 'newInstance', { ...params, repo: project.repo, env: requireEnv(project) });
}

export function steerInstance(project: Project, params: Omit<Params<'steerInstance'>, 'env'>) {
  return askEngine(project, 'steerInstance', { ...params, env: requireEnv(project) });
}

/** What a new instance would run with this profile, and with each of the others. The default program has no name. */
export function instanceChoices(project: Project, program: string | undefined, profile: string | null) {
  const { config } = loadConfig(project.home.folder, project.repo);
  const context = { config, program, repo: project.repo, env: requireEnv(project) };
  const profiles = [null, ...Object.keys(config.profiles ?? {})].map((name) => ({
    name,
    command: resolveProgram(name, context).command,
    consent: instanceConsent(name, context),
  }));
  return { profiles, consent: instanceConsent(profile, context) };
}

/** Where an instance's branch would be pushed, and what would open its pull request. */
export async function pushTarget(project: Project, id: string) {
  const { config } = loadConfig(project.home.folder, project.repo);
  const remote = config.push_remote ?? (await pushRemote(project.git, requireInstance(project, id).branch));
  const prCommand = config.pr_command ?? `the forge of ${config.pr_remote ?? remote ?? 'its remote'}`;
  return { remote, prCommand, consent: pullRequestConsent(config) };
}

/** The branches to start from, the most recently changed first. */
export async function listBranches({ git }: Project): Promise<{ current: string; others: string[] }> {
  const current = (await currentBranch(git)) ?? 'HEAD';
  const all = (await listRefs(git, ['refs/heads/', 'refs/remotes/'], 'newest')).map(({ name }) => name);
  return { current, others: all.filter((name) => name && name !== current && !name.endsWith('/HEAD')) };
}
