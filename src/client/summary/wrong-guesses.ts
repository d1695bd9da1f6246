import { sum } from '../../lists.ts';
import type { SpentAttempt } from '../../store/attempts.ts';
import { attemptsWithin } from './gain.ts';
import type { Moment } from './moments.ts';
import { isWait, type Span } from './spans.ts';
import { usageOf } from './usage.ts';

/** A task was started without earlier work, and then had to wait for it. */
interface WrongGuess {
  at: string;
  /** The addresses of the tasks that it waited for. */
  lacked: string[];
  found_by: 'implementer' | 'checks';
  /** What the implementer said was missing. */
  said: string | null;
  /** What the implementer's attempt, or the failed checks, took until then. */
  spent_ms: number;
  usd: number | null;
  waited_ms: number;
}

/** Takes one task's moments, spans and attempts. */
export function wrongGuessesOf(
  moments: readonly Moment[],
  spans: readonly Span[],
  attempts: readonly SpentAttempt[],
): WrongGuess[] {
  const holds = moments.flatMap(({ at, milestone }) => (milestone.kind === 'held_back' ? [{ ...milestone, at }] : []));
  return holds.map(({ at, behind, why, detail }, index) => {
    const began =
      moments.findLast((moment) => moment.at < at && STAGE_STARTS.includes(moment.milestone.kind))?.at ?? at;
    const spent = within(spans, began, at).filter((span) => !isWait(span));
    const paid = new Set(spent.flatMap((span) => attemptsWithin(span, attempts)).map(({ attempt }) => attempt));
    const waited = within(spans, at, holds[index + 1]?.at ?? Infinity).filter(({ kind }) => kind === 'held_back');
    return {
      at: new Date(at).toISOString(),
      lacked: behind,
      found_by: why === 'report' ? 'implementer' : 'checks',
      said: detail,
      spent_ms: lengthOf(spent),
      usd: usageOf([...paid], 0).usd,
      waited_ms: lengthOf(waited),
    };
  });
}

const STAGE_STARTS: Moment['milestone']['kind'][] = ['implementing', 'checking', 'replayed'];

function within(spans: readonly Span[], from: number, to: number): Span[] {
  return spans.filter(({ start_ms: start, end_ms: end }) => start < to && end > from);
}

function lengthOf(spans: readonly Span[]): number {
  return sum(spans.map(({ start_ms: start, end_ms: end }) => end - start));
}
