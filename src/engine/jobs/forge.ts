import { mkdirSync } from 'node:fs';
import { KliqueError } from '../../errors.ts';
import type { Forge, PullRequest } from '../../forges/forge.ts';
import { forgeFor } from '../../forges/forges.ts';
import { Git } from '../../git/git.ts';
import { slug } from '../../text/words.ts';
import { remotesOf, tasksOf } from '../../workflow/deliveries.ts';
import type { Delivery, Run } from '../../workflow/state.ts';
import type { Op } from '../ops/op.ts';

export type ForgeUser = Pick<Op, 'home' | 'run' | 'env' | 'timeoutMs' | 'abort'> & { lock: number | null };

export async function forgeOf(user: ForgeUser, delivery: Delivery): Promise<Forge> {
  const { run, env, lock, timeoutMs, abort } = user;
  const remotes = remotesOf(run);
  if (!remotes) throw new KliqueError('There is no remote.', 'Add one with "git remote add", then use klique run.', 1);
  const git = new Git(run.repo, env);
  const { forge: kind, forge_url: address, pr_command: command } = run.settings;
  const folder = forgeFolderOf(user, delivery);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return forgeFor({
    baseUrl: await git.run(['remote', 'get-url', '--', remotes.pr]),
    pushUrl: await git.run(['remote', 'get-url', '--push', '--', remotes.push]),
    kind,
    url: address?.url ?? null,
    isUrlFromRepo: address?.from_repo,
    command,
    env,
    cwd: run.repo,
    folder,
    lock,
    timeoutMs,
    abort,
  });
}

export function forgeFolderOf({ home, run }: ForgeUser, { id }: Delivery): string {
  return home.run(run.id, `pr-${slug(id, 'x')}`, 'forge');
}

/**
 * Whether a merged pull request from a section's branch was the whole section, built in another clone. Where git
 * knows of some tasks from before this run, the others have been added since.
 */
export function wasWholeSection(run: Run, delivery: Delivery, pr: PullRequest): boolean {
  if (run.is_fresh || delivery.section === null || pr.state !== 'merged' || pr.title !== delivery.title) return false;
  return !tasksOf(run, delivery).some((task) => task.commit && !task.completed_at);
}

/** The delivery's pull request as it is now. Null when it has none, or its forge cannot be asked. */
export async function readPullRequest(user: ForgeUser, delivery: Delivery): Promise<PullRequest | null> {
  if (!delivery.pr || !remotesOf(user.run)) return null;
  const { api } = await forgeOf(user, delivery);
  if (!api) return null;
  return delivery.pr.number === null ? api.find(delivery.branch) : api.read(delivery.pr.number);
}
