import type { Config } from './schema.ts';

export function forgeSettingsOf(config: Config) {
  const { push_remote = null, pr_remote = null, forge = null, forge_url: url, pr_command = null } = config;
  const forge_url = url ? { url, from_repo: config.fromRepo.includes('forge_url') } : null;
  return { push_remote, pr_remote, forge, forge_url, pr_command };
}
