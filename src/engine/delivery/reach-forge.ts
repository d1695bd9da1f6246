import { mkdirSync } from 'node:fs';
import type { Forge } from '../../forges/forge.ts';
import { forgeFor } from '../../forges/forges.ts';
import { Git } from '../../system/git/git.ts';
import { remoteUrl } from '../../system/git/remote.ts';
import type { Settings } from '../../workflow/state.ts';
import type { WorktreeLease } from '../../worktree/lease.ts';
import type { Worktree } from '../../worktree/worktree.ts';

export type ForgeLimits = Pick<Worktree, 'repo' | 'env' | 'timeoutMs' | 'abort'> & { lease?: WorktreeLease };

/** The forge of these remotes, for a run or an instance. */
export async function reachForge(
  remotes: { push: string; pr: string },
  { forge, forge_url: address, pr_command: command }: Pick<Settings, 'forge' | 'forge_url' | 'pr_command'>,
  { repo, env, timeoutMs, abort, lease }: ForgeLimits,
  folder: string,
): Promise<Forge> {
  const git = new Git(repo, env);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return forgeFor({
    env,
    cwd: repo,
    folder,
    lock: lease?.lock ?? null,
    timeoutMs,
    abort,
    baseUrl: await remoteUrl(git, remotes.pr, 'fetch'),
    pushUrl: await remoteUrl(git, remotes.push, 'push'),
    kind: forge,
    url: address?.url ?? null,
    isUrlFromRepo: address?.from_repo,
    command,
  });
}
