import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { KliqueError, unlessRefused } from '../../errors.ts';
import { Home, runIdOf } from '../../store/home.ts';
import { StateFile } from '../../store/state-file.ts';
import { listCheckouts } from '../../system/git/checkout.ts';
import type { Git } from '../../system/git/git.ts';
import { claimOn, dropClaim, replaceClaim } from '../../system/git/refs/claims.ts';
import { requireRepository } from '../../system/git/worktrees/links.ts';
import type { Run } from '../../workflow/state.ts';

export function rivalFor(branch: string, repo: string, others: readonly Run[]): Run | undefined {
  return others.find(
    (other) =>
      other.repo === repo && keepsItsBranches(other) && other.deliveries.some((delivery) => delivery.branch === branch),
  );
}

/** Tells the runs of other KLIQUE_HOMEs that the branch is in use. Throws if one of them was first. */
export function claimForRun(home: Home, { id, repo }: Run, branch: string): void {
  const common = requireRepository(repo);
  for (let claim = claimOn(common, branch); claim !== home.run(id); claim = claimOn(common, branch)) {
    requireUnclaimed(home, claim, branch, 'Then retry.');
    if (replaceClaim(common, branch, claim, home.run(id))) return;
  }
}

/** A run claims its branches as it starts, so that a second run is refused before it asks anything. */
export function claimAll(home: Home, run: Run | undefined): void {
  // The op that needs a branch asks about one that is taken.
  if (run) for (const { branch } of run.deliveries) unlessRefused(() => claimForRun(home, run, branch));
}

export function releaseAll(home: Home, { id, repo, deliveries }: Run): void {
  for (const { branch } of deliveries) unlessRefused(() => dropClaim(requireRepository(repo), branch, home.run(id)));
}

/** A claim lapses with its run, so nobody has to take it back. */
function requireUnclaimed(home: Home, claim: string | null, branch: string, cure: string): void {
  if (!claim || !existsSync(claim)) return;
  const other = new Home(dirname(dirname(claim)));
  if (realpathSync(other.folder) === realpathSync(home.folder)) return;
  const run = Object.values(new StateFile(other).state.plans).find(({ id }) => id === basename(claim));
  if (!run || !rivalFor(branch, run.repo, [run])) return;
  throw new KliqueError(
    `The unfinished run of ${run.name} under another KLIQUE_HOME, ${other.folder}, uses ${branch}.`,
    `Finish or give up that run there first. ${cure}`,
  );
}

function keepsItsBranches(run: Run): boolean {
  return existsSync(run.repo) && (run.mode !== 'stopped' || run.tasks.some(({ work }) => work));
}

/**
 * Refuses a branch that one of the person's checkouts is on, or another unfinished run's worktree, whichever checkout
 * that run came from. Returns the other worktrees of klique's that are on it.
 */
export async function requireFree(
  git: Git,
  home: Home,
  branch: string,
  others: readonly Run[],
  cure: string,
): Promise<string[]> {
  requireUnclaimed(home, claimOn(requireRepository(git.folder), branch), branch, cure);
  const holders = (await listCheckouts(git)).filter((checkout) => checkout.branch === branch).map(({ path }) => path);
  const foreign = holders.find((path) => existsSync(path) && !path.startsWith(`${realpathSync(home.worktrees)}/`));
  if (foreign) {
    const cause = `${branch} is checked out in ${foreign}, and klique leaves your checkouts alone.`;
    throw new KliqueError(cause, `Switch that checkout to another branch. ${cure}`);
  }
  const rival = others.find((run) => keepsItsBranches(run) && holders.some((path) => runIdOf(path) === run.id));
  if (rival)
    throw new KliqueError(
      `The unfinished run of ${rival.name} in ${rival.repo} uses ${branch}.`,
      `Finish that run first. ${cure}`,
    );
  return holders;
}
