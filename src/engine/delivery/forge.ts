import { mkdirSync } from 'node:fs';
import { inertLine } from '../../briefs/forge-text.ts';
import { KliqueError } from '../../errors.ts';
import type { Forge, ForgeContext, PullRequest } from '../../forges/forge.ts';
import { forgeFor } from '../../forges/forges.ts';
import { Git } from '../../system/git/git.ts';
import { remoteUrl } from '../../system/git/remote.ts';
import { describeLimit } from '../../wording/watch.ts';
import { keyOfDelivery, remotesOf, tasksOf } from '../../workflow/delivery/deliveries.ts';
import type { Delivery, Run, Settings } from '../../workflow/state.ts';
import type { WorktreeLease } from '../../worktree/lease.ts';
import type { Worktree } from '../../worktree/worktree.ts';
import type { RunFacts } from '../loop/op.ts';

type Listeners = Pick<ForgeContext, 'onRequest' | 'onLimit'>;
type ForgeLimits = Pick<Worktree, 'repo' | 'env' | 'timeoutMs' | 'abort'> & { lease?: WorktreeLease };

/** The forge of these remotes, for a run or an instance. */
export async function reachForge(
  remotes: { push: string; pr: string },
  { forge, forge_url: address, pr_command: command }: Pick<Settings, 'forge' | 'forge_url' | 'pr_command'>,
  { repo, env, timeoutMs, abort, lease }: ForgeLimits,
  folder: string,
  listeners: Listeners = {},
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
    ...listeners,
  });
}

/** `klique fix` asks the forge outside any op, and so with no lease. */
export type ForgeUser = Pick<RunFacts, 'home' | 'run'> & {
  worktree: ForgeLimits;
  listeners?: Listeners;
  note?(text: string): void;
};

/** `replaced` is the closed pull request that a new one is to follow. What `pr_command` did for that one does not count. */
export async function forgeOf(user: ForgeUser, delivery: Delivery, replaced?: PullRequest | null): Promise<Forge> {
  const { run, worktree } = user;
  const remotes = remotesOf(run);
  if (!remotes) throw new KliqueError('There is no remote.', 'Add one with "git remote add", then use klique run.', 1);
  // Under a watch nobody may be there to retry, so an op waits out a rate limit.
  const onLimit = (untilMs: number, why: string) => user.note?.(describeLimit(untilMs, why));
  const listeners = user.listeners ?? (run.watch && user.note ? { onLimit } : {});
  const folder = forgeFolderOf(user, delivery) + (replaced ? `-after-${replaced.number}` : '');
  return reachForge(remotes, run.settings, worktree, folder, listeners);
}

export function forgeFolderOf({ home, run }: ForgeUser, { id }: Delivery): string {
  return home.run(run.id, keyOfDelivery(id), 'forge');
}

/**
 * Whether a merged pull request from a section's branch was the whole section, built in another clone. Where git
 * knows of some tasks from before this run, the others have been added since.
 */
export function wasWholeSection(run: Run, delivery: Delivery, pr: PullRequest): boolean {
  if (
    run.is_fresh ||
    delivery.section === null ||
    pr.state !== 'merged' ||
    inertLine(pr.title) !== inertLine(delivery.title)
  )
    return false;
  return !tasksOf(run, delivery).some((task) => task.commit && !task.completed_at);
}

/** The delivery's pull request as it is now, or the one that has replaced it. Null when it has none, or its forge cannot be asked. */
export async function readPullRequest(user: ForgeUser, delivery: Delivery): Promise<PullRequest | null> {
  if (!delivery.pr || !remotesOf(user.run)) return null;
  const { api } = await forgeOf(user, delivery);
  if (!api) return null;
  const { number } = delivery.pr;
  if (number === null) return api.find(delivery.branch);
  const known = await api.read(number);
  const other = known.state === 'closed' ? await api.find(delivery.branch) : null;
  return other && (other.state === 'open' || (other.number ?? 0) > number) ? other : known;
}
