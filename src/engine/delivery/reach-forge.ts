import { mkdirSync } from 'node:fs';
import type { Forge, ForgeContext } from '../../forges/forge.ts';
import { forgeFor } from '../../forges/forges.ts';
import { Git } from '../../system/git/git.ts';
import type { Settings } from '../../workflow/state.ts';

/** The forge of these remotes, for a run or an instance. */
export async function reachForge(
  remotes: { push: string; pr: string },
  { forge, forge_url: address, pr_command: command }: Pick<Settings, 'forge' | 'forge_url' | 'pr_command'>,
  place: Pick<ForgeContext, 'env' | 'cwd' | 'folder' | 'lock' | 'timeoutMs' | 'abort'>,
): Promise<Forge> {
  const git = new Git(place.cwd, place.env);
  mkdirSync(place.folder, { recursive: true, mode: 0o700 });
  return forgeFor({
    ...place,
    baseUrl: await git.run(['remote', 'get-url', '--', remotes.pr]),
    pushUrl: await git.run(['remote', 'get-url', '--push', '--', remotes.push]),
    kind: forge,
    url: address?.url ?? null,
    isUrlFromRepo: address?.from_repo,
    command,
  });
}
