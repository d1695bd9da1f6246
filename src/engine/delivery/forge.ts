import { inertLine } from '../../briefs/forge-text.ts';
import { KliqueError } from '../../errors.ts';
import type { Forge, PullRequest } from '../../forges/forge.ts';
import { keyOfDelivery, remotesOf, tasksOf } from '../../workflow/delivery/deliveries.ts';
import type { Delivery, Run } from '../../workflow/state.ts';
import type { RunFacts } from '../loop/op.ts';
import { type ForgeLimits, reachForge } from './reach-forge.ts';

/** `klique fix` asks the forge outside any op, and so with no lease. */
export type ForgeUser = Pick<RunFacts, 'home' | 'run'> & { worktree: ForgeLimits };

export async function forgeOf(user: ForgeUser, delivery: Delivery): Promise<Forge> {
  const { run, worktree } = user;
  const remotes = remotesOf(run);
  if (!remotes) throw new KliqueError('There is no remote.', 'Add one with "git remote add", then use klique run.', 1);
  return reachForge(remotes, run.settings, worktree, forgeFolderOf(user, delivery));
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
