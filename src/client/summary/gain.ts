import { sum } from '../../lists.ts';
import type { SpentAttempt } from '../../store/attempts.ts';
import { isAgentWork, isWait, outside, type Span, unionOf } from './spans.ts';

/** How much sooner a run got as far as it did than its agents would have, one after another. */
export interface Gain {
  agents_ms: number;
  /** The run's time, without that in which it only waited for the person or in the queue, only watched, or was not running. */
  run_ms: number;
  factor: number;
}

interface Timed {
  spans: readonly Span[];
  attempts: readonly SpentAttempt[];
  beside: readonly string[];
}

/** Returns null when no two tasks were ever at work together. `ofRun` are the spans that belong to no task. */
export function gainOf(tasks: readonly Timed[], ofRun: readonly Span[], elapsedMs: number): Gain | null {
  if (!tasks.some(({ beside }) => beside.length > 0)) return null;
  const spans = [...ofRun, ...tasks.flatMap((task) => task.spans)];
  const atWork = unionOf(spans.filter((span) => !isWait(span)));
  const leftOut = unionOf(spans.filter(({ kind }) => ['person', 'queue', 'watch', 'idle'].includes(kind)))
    .flatMap(([from, to]) => outside(atWork, from, to))
    .map(([from, to]) => to - from);
  const [agentsMs, runMs] = [sum(tasks.map(agentTime)), elapsedMs - sum(leftOut)];
  if (agentsMs <= 0 || runMs <= 0) return null;
  return { agents_ms: agentsMs, run_ms: runMs, factor: Math.round((100 * agentsMs) / runMs) / 100 };
}

/** An attempt may sit at a dialog for hours, so it counts only within its stages. One with no record yet counts as those. */
function agentTime({ spans, attempts }: Timed): number {
  return sum(
    spans.filter(isAgentWork).map((span) => {
      const parts = attemptsWithin(span, attempts);
      return sum((parts.length > 0 ? parts : [span]).map(({ start_ms: start, end_ms: end }) => end - start));
    }),
  );
}

/** The attempts that were at work during the span, each with the part of it that they took. */
export function attemptsWithin(span: Span, attempts: readonly SpentAttempt[]) {
  return attempts.flatMap((attempt) => {
    const started = Date.parse(attempt.started_at);
    const [start, end] = [Math.max(started, span.start_ms), Math.min(started + attempt.ms, span.end_ms)];
    return start < end ? [{ attempt, start_ms: start, end_ms: end }] : [];
  });
}
