import { clockTime } from '../text/time.ts';
import { bullets, count, someOf } from '../text/words.ts';
import type { Doubt, PrStatus, WatchTerms } from '../workflow/state.ts';

const CI = { none: null, pending: 'CI running', passed: 'CI passed', failed: 'CI failed', unknown: 'CI not readable' };
const REVIEW = { approved: 'approved', changes_requested: 'changes requested' };

/** Each follows "Feedback on PR 1.". */
export const DOUBTS: Record<Doubt, string> = {
  outsider: 'Somebody without write access, or a bot, wrote in it, and no agent has seen it yet',
  base_fails: 'The same checks fail on its base, so the fault may not be in this branch',
  limit: 'Its fix rounds are used up',
  unmended: 'An implementer has looked at this failure and changed nothing, so it may pass when it is run again',
};

export function describePrStatus({ state, ci, review, has_conflict: hasConflict }: Omit<PrStatus, 'head'>): string {
  if (state !== 'open') return state;
  const parts = [CI[ci], review && REVIEW[review], hasConflict && 'conflicts with its base'];
  return parts.filter(Boolean).join(', ') || 'no CI or review yet';
}

/** What `klique fix` could not learn of a pull request's CI. Null when it knows all that there is. */
export function describeCiGap(label: string, ci: PrStatus['ci'] | undefined): string | null {
  if (ci === 'pending') return `Checks are still running on ${label}, and may yet fail.`;
  return ci === 'unknown' ? `klique could not read all the CI of ${label}, so a check may have failed there.` : null;
}

/** What a yes to a watch allows. */
export function describeWatch({ rounds, bots }: WatchTerms): string {
  const ofBots = bots.length > 0 ? `, or by ${someOf(bots, 20)}` : '';
  return bullets([
    `Red CI becomes a fix task, up to ${count(rounds, 'time')} in a row. It is checked, reviewed and pushed.`,
    `So does a comment by you or by someone with write access${ofBots}. klique replies to it in your name.`,
    "Anyone else's text waits for your yes.",
    'After a merge or a conflict, klique restacks and pushes over its own commits. A conflict goes to an implementer.',
    'klique never merges a pull request.',
  ]);
}

export function describeLimit(untilMs: number, limit: string): string {
  return `klique has met ${limit}, and waits until ${clockTime(untilMs)}.`;
}
