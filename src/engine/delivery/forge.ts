import { inertLine } from '../../briefs/forge-text.ts';
import { KliqueError } from '../../errors.ts';
import type { Forge, PullRequest } from '../../forges/forge.ts';
import { keyOfDelivery, remotesOf, tasksOf } from '../../workflow/delivery/deliveries.ts';
import type { Delivery, Run } from '../../workflow/state.ts';
import type { Op } from '../loop/op.ts';
import { reachForge } from './reach-forge.ts';

export type ForgeUser = Pick<Op, 'home' | 'run' | 'env' | 'timeoutMs' | 'abort'> & { lock: number | null };

export async function forgeOf(user: ForgeUser, delivery: Delivery): Promise<Forge> {
  const { run, env, lock, timeoutMs, abort } = user;
  const remotes = remotesOf(run);
  if (!remotes) throw new KliqueError('There is no remote.', 'Add one with "git remote add", then use klique run.', 1);
  const folder = forgeFolderOf(user, delivery);
  return reachForge(remotes, run.settings, { env, cwd: run.repo, folder, lock, timeoutMs, abort });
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

/** The delivery's pull request as it is now. Null when it has none, or its forge cannot be asked. */
export async function readPullRequest(user: ForgeUser, delivery: Delivery): Promise<PullRequest | null> {
  if (!delivery.pr || !remotesOf(user.run)) return null;
  const { api } = await forgeOf(user, delivery);
  if (!api) return null;
  return delivery.pr.number === null ? api.find(delivery.branch) : api.read(delivery.pr.number);
}
