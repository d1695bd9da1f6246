import { KliqueError } from '../../errors.ts';
import { changedPaths, changesBetween, GITLINK_MODE, readablePath } from '../../system/git/diff/diff.ts';
import type { Git } from '../../system/git/git.ts';
import { isOnlyHere } from '../../system/git/worktrees/submodules.ts';
import { oneLine } from '../../text/printable.ts';
import { bullets } from '../../text/words.ts';
import { nameOfWork } from '../../wording/review.ts';
import type { GivenWork } from '../../workflow/state.ts';
import { RULE_FILES } from '../plan-and-config/files-in-force.ts';

// Refuses, before it is paid for, a review whose pass would mean nothing.

/** A review sees only the work's tree. `worktree` is the instance's, and null where the work is a commit. */
export async function requireWhole(work: GivenWork, gaps: readonly string[], worktree: Git | null): Promise<void> {
  const all = [...gaps, ...(worktree ? await unpublishedSubmodules(worktree, work) : [])];
  if (all.length === 0) return;
  throw new KliqueError(`klique cannot review ${nameOfWork(work)} as it is.`, bullets(all.map(oneLine)), 1);
}

async function unpublishedSubmodules(git: Git, { base, tree }: GivenWork): Promise<string[]> {
  const gaps: string[] = [];
  for (const { path, before, after } of await changesBetween(git, base.commit, tree)) {
    const name = readablePath(path);
    const hasMoved = before.mode === GITLINK_MODE && after.mode === GITLINK_MODE;
    if (hasMoved && (await isOnlyHere(git, name, after.object)))
      gaps.push(`The submodule ${name} is on a commit that exists only in its worktree. Push that commit.`);
  }
  return gaps;
}

/** The config is the checkout's. With the work checked out there, the work could choose its own checks and reviewers. */
export async function requireOutsideRules(checkout: Git, work: GivenWork, text: string | null): Promise<void> {
  const shared = await checkout.mergeBase('HEAD', work.commit);
  if (!shared || (await checkout.isAncestor(shared, work.base.commit))) return;
  const fork = (await checkout.mergeBase(shared, work.base.commit)) ?? work.base.commit;
  const changed = await changedPaths(checkout, fork, shared);
  const own = RULE_FILES.filter((path) => changed.has(path) && !text?.includes(path)).join(' and ');
  if (!own) return;
  throw new KliqueError(
    `The work changes ${own}, and your checkout has that change, so it would be judged by its own rules.`,
    `Switch your checkout to ${oneLine(work.base.name)}, and review it from there. Or, if you want that change, name ${own} in --text.`,
    1,
  );
}
