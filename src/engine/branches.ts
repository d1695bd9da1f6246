import { existsSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { KliqueError } from '../errors.ts';
import { listCheckouts } from '../git/checkout.ts';
import type { Git } from '../git/git.ts';
import type { Home } from '../store/layout.ts';
import type { Run } from '../workflow/state.ts';

export function rivalFor(branch: string, repo: string, others: readonly Run[]): Run | undefined {
  return others.find(
    (other) =>
      other.repo === repo && keepsItsBranches(other) && other.deliveries.some((delivery) => delivery.branch === branch),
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
  const holders = (await listCheckouts(git)).filter((checkout) => checkout.branch === branch).map(({ path }) => path);
  const foreign = holders.find((path) => existsSync(path) && !path.startsWith(`${realpathSync(home.worktrees)}/`));
  if (foreign) {
    const cause = `${branch} is checked out in ${foreign}, and klique leaves your checkouts alone.`;
    throw new KliqueError(cause, `Switch that checkout to another branch. ${cure}`);
  }
  const rival = others.find(
    (run) => keepsItsBranches(run) && holders.some((path) => dirname(path).endsWith(`-${run.id}`)),
  );
  if (rival)
    throw new KliqueError(
      `The unfinished run of ${rival.name} in ${rival.repo} uses ${branch}.`,
      `Finish that run first. ${cure}`,
    );
  return holders;
}
