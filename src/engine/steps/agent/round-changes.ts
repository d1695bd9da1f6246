import type { BriefInput, RoundChange } from '../../../briefs/input.ts';
import type { Attempt } from '../../../supervise/attempt.ts';
import { changesBetween, readablePath } from '../../../system/git/diff/diff.ts';
import { areMissing } from '../../../system/git/trees/objects.ts';
import type { TaskWorktree } from '../../loop/op.ts';
import { writeReviewDiff } from './review-diff.ts';

/** All rounds share this. */
const DIFF_BYTES = 15_000;

/** The files that each fix round changed, and its diff if that is wanted. A round whose trees have gone is left out. */
export async function gatherRoundChanges(
  { task, worktree: { git } }: TaskWorktree,
  attempt: Attempt,
  { planned, withDiffs }: { planned: readonly string[]; withDiffs: boolean },
): Promise<BriefInput['roundChanges']> {
  const { rounds } = task.work;
  // A diff would show the reviewer the very secret that a round took out.
  const hidden = new Set(rounds.filter((round) => round.may_hold_secret).map(({ from }) => from));
  const budget = Math.floor(DIFF_BYTES / rounds.length);
  const changes = new Map<number, RoundChange>();
  for (const { number, from, to } of rounds) {
    if (!from || !to || (await areMissing(git, [from, to])).includes(true)) continue;
    const files = (await changesBetween(git, from, to)).map(({ path }) => readablePath(path));
    const isShown = withDiffs && files.length > 0 && !hidden.has(from) && !hidden.has(to);
    const path = attempt.path(`round-${number}.diff`);
    changes.set(number, { files, diff: isShown ? await writeReviewDiff(git, from, to, path, planned, budget) : null });
  }
  return changes;
}
