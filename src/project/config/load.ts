import { join } from 'node:path';
import { unlessRefused } from '../../errors.ts';
import { readConfigFile } from './file.ts';
import { mergeSandbox } from './sandbox.ts';
import { type Config, DEFAULTS } from './schema.ts';

export interface LoadedConfig {
  config: Config;
  warnings: string[];
}

export function configPaths(home: string, repo: string): string[] {
  return [join(home, 'config.json'), join(repo, '.klique', 'config.json')];
}

/** The user's config under the repository's. Profiles and roles merge by name; any other key is replaced whole. */
export function loadConfig(home: string, repo: string): LoadedConfig {
  const warnings: string[] = [];
  const [user, project] = configPaths(home, repo).map((path) => readConfigFile(path, warnings));
  const { web_url, hosts, ...ofRepo } = project ?? {};
  const config: Config = {
    ...DEFAULTS,
    ...user,
    ...ofRepo,
    sandbox: mergeSandbox(user?.sandbox, project?.sandbox, warnings),
    fromRepo: Object.keys(project ?? {}),
    profiles: { ...user?.profiles, ...project?.profiles },
    phase_roles: { ...user?.phase_roles, ...project?.phase_roles },
  };
  for (const [key, misplaced] of Object.entries({ web_url, hosts }))
    if (misplaced) warnings.push(`"${key}" counts only in your own config, and not in the repository's.`);
  for (const [stage, name] of Object.entries(config.phase_roles ?? {})) {
    if (name && !config.profiles?.[name]) {
      warnings.push(`phase_roles.${stage} names "${name}", which is no profile, so the default program is used.`);
    }
  }
  return { config, warnings };
}

/** A broken config gives no folders, so that a search for plans can go on. Its other readers report the fault. */
export function loadPlanDirs(home: string, repo: string): string[] {
  return unlessRefused(
    () => loadConfig(home, repo).config.plan_dirs,
    () => [],
  );
}

export function loadWebUrl(home: string): string | null {
  return readConfigFile(join(home, 'config.json'), []).web_url ?? null;
}
