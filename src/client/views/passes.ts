import type { GivenWork, Run } from '../../workflow/state.ts';
import type { Context } from '../context.ts';
import type { ReadRun } from './review.ts';

// Every view of a `klique review` learns here whether its pass still holds.

/** A look at an instance reads all its files, and an open view may be drawn many times a second. */
const LOOK_HOLDS_MS = 3000;

interface Look {
  repo: string;
  work: GivenWork;
  /** Infinity while git is being asked. */
  expiresMs: number;
  answer: Promise<boolean>;
  /** The last answer that has come. */
  isOutdated: boolean;
}

const looks = new Map<string, Look>();

/** Marks the run of a review whose pass no longer holds. */
export async function withCurrentPass(context: Context, run: Run): Promise<ReadRun> {
  const { id, repo, review } = run;
  return review?.verdict?.passed ? { ...run, isPassOutdated: await lookAt(context, id, repo, review).answer } : run;
}

/** Changes when a pass that has been shown ceases to hold, or holds again. No engine tells of that. */
export function passesStamp(context: Context): string {
  return [...looks].flatMap(([id, { repo, work }]) => (lookAt(context, id, repo, work).isOutdated ? id : [])).join();
}

function lookAt(context: Context, id: string, repo: string, work: GivenWork): Look {
  const last = looks.get(id);
  const isSameWork = last?.work.commit === work.commit && last.work.tree === work.tree;
  if (isSameWork && performance.now() < last.expiresMs) return last;
  const answer = import('../outdated-review.ts')
    .then(({ isOutdated }) => isOutdated(context, repo, work))
    // A pass that git cannot confirm does not hold.
    .catch(() => true);
  const look = { repo, work, expiresMs: Number.POSITIVE_INFINITY, answer, isOutdated: last?.isOutdated ?? false };
  void answer.then((isOutdated) => Object.assign(look, { isOutdated, expiresMs: performance.now() + LOOK_HOLDS_MS }));
  looks.set(id, look);
  return look;
}
