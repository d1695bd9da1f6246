import { programOf } from '../../agents/programs.ts';
import { KliqueError } from '../../errors.ts';
import { loadConfig } from '../../project/config/load.ts';
import type { InstanceAction, Params } from '../../protocol/methods.ts';
import { runEnvironment } from '../../system/environment/environment.ts';
import { pushRemote } from '../../system/git/remote.ts';
import { oneLine } from '../../text/printable.ts';
import { someOf } from '../../text/words.ts';
import { Connection } from '../connection/connection.ts';
import type { Project } from '../project.ts';
import { instanceViews } from '../views/instances.ts';
import type { InstanceView } from '../views/views.ts';

export type { InstanceAction };

/** Brings back those whose sessions are gone, as after a reboot, and gives them all. */
export async function liveInstances(project: Project): Promise<InstanceView[]> {
  if (instanceViews(project).some(({ status }) => status !== 'paused')) {
    await withEngine(project, (engine) => engine.request('revive', { repo: project.repo, env: runEnvironment() }));
    project.reload();
  }
  return instanceViews(project);
}

export function findInstance(project: Project, name: string): InstanceView | undefined {
  const views = instanceViews(project);
  return (
    views.find(({ title }) => title === oneLine(name)) ?? views.find(({ id, branch }) => name === id || name === branch)
  );
}

export function requireInstance(project: Project, name: string): InstanceView {
  const found = findInstance(project, name);
  if (found) return found;
  const titles = instanceViews(project).map(({ title }) => `"${title}"`);
  throw new KliqueError(
    `There is no instance "${name}".`,
    titles.length > 0 ? `There are: ${someOf(titles, 10)}.` : 'Make one with klique new.',
  );
}

export function createInstance(
  project: Project,
  params: Omit<Params<'newInstance'>, 'repo' | 'env' | 'wait'>,
  wait = false,
) {
  return withEngine(project, (engine) =>
    engine.request('newInstance', { ...params, wait, repo: project.repo, env: runEnvironment() }),
  );
}

/** Returns what to tell the person. */
export async function steerInstance(project: Project, id: string, action: InstanceAction): Promise<string> {
  return (await withEngine(project, (engine) => engine.request('steerInstance', { id, action, env: runEnvironment() })))
    .message;
}

/** What a new instance can run, and what else it would. The default program has no name. */
export function instanceChoices({ home, repo }: Project, program: string | undefined) {
  const { config } = loadConfig(home.folder, repo);
  const context = { config, program, repo, env: runEnvironment() };
  const profiles = ['', ...Object.keys(config.profiles ?? {})].map((name) => ({
    name,
    command: programOf(name || null, context).command,
  }));
  const notify = config.fromRepo.includes('notify_command') ? config.notify_command : undefined;
  const isSetUpByRepo = notify !== undefined || (config.fromRepo.includes('setup') && config.setup.length > 0);
  /** Whether an instance of this profile would run anything that the repository's config names. */
  const needsConsent = (profile: string | null) =>
    isSetUpByRepo ||
    (profile !== null && config.fromRepo.includes('profiles')) ||
    (program === undefined && config.fromRepo.includes('default_program'));
  return { profiles, setup: config.setup, notify, needsConsent };
}

/** The command that would open a pull request, if it is the repository's config that names it. */
export function repoPrCommand({ home, repo }: Project): string | undefined {
  const { config } = loadConfig(home.folder, repo);
  return config.fromRepo.includes('pr_command') ? config.pr_command : undefined;
}

export async function pushTarget({ home, repo, git }: Project, { branch }: InstanceView) {
  const { config } = loadConfig(home.folder, repo);
  const remote = config.push_remote ?? (await pushRemote(git, branch));
  return {
    remote,
    prCommand: config.pr_command ?? `the forge of ${config.pr_remote ?? remote ?? 'its remote'}`,
  };
}

async function withEngine<T>({ home }: Project, use: (engine: Connection) => Promise<T>): Promise<T> {
  const engine = await Connection.open(home);
  try {
    return await use(engine);
  } finally {
    engine.close();
  }
}
