import { createHash } from 'node:crypto';
import { KliqueError } from '../../errors.ts';
import type { Params } from '../../protocol/methods.ts';
import type { RunSeed } from '../../workflow/events.ts';
import type { GivenWork, Role, Run, Settings } from '../../workflow/state.ts';
import { reviewAgain } from '../../workflow/task/review.ts';

// How the start of a review differs from that of a plan.

export type StartRequest = Params<'run'> & { review?: GivenWork };

/** A review stays one when `klique run` takes it up, and takes none of the flags that would build or push. */
export function withReview(request: StartRequest, known: Run | undefined): StartRequest {
  const review = request.review ?? known?.review;
  if (!review) return request;
  if (known?.mode === 'finished') throw new KliqueError(`${known.name} is a review, and is over.`, reviewAgain(review));
  const { yes, program, headless, sandbox } = request.flags;
  const flags = {
    ...(yes && { yes }),
    ...(program && { program }),
    ...(headless && { headless }),
    ...(sandbox !== undefined && { sandbox }),
    base: review.base.commit,
    branch: `klique/review-${createHash('sha256').update(request.plan).digest('hex').slice(0, 8)}`,
    fast: false,
    parallel: 1,
    look_ahead: 0,
  };
  return { ...request, review, flags, only: null, pr: null, queue: undefined };
}

export function seedOfReview(seed: RunSeed, work: GivenWork): RunSeed {
  const review = { ...work, unformatted: [], unheard: [], verdict: null };
  return { ...seed, base: work.base, review };
}

export function requireSomethingToRun({ verify, verify_delivery: slow }: Settings, reviewers: readonly Role[]): void {
  if (verify.length + slow.length + reviewers.length > 0) return;
  throw new KliqueError(
    'The config names no checks and no reviews, so nothing could show that the work passes.',
    'Set "verify" or "reviews" in .klique/config.json. klique init finds the checks for you.',
  );
}
