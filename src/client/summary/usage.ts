import { sum } from '../../lists.ts';
import type { SpentAttempt } from '../../store/attempts.ts';

export type Usage = ReturnType<typeof usageOf>;

/**
 * A sum is null when no attempt told it, and a lower bound when only some did.
 * `unrecorded` counts the attempts that are still under way, or that left no record.
 */
export function usageOf(attempts: readonly SpentAttempt[], unrecorded: number) {
  const tokens = attempts.flatMap((attempt) => attempt.tokens ?? []);
  const costs = attempts.flatMap(({ usd }) => usd ?? []);
  const total = attempts.length + unrecorded;
  const sumOf = (kind: 'input' | 'cached' | 'output') => sum(tokens.map((used) => used[kind]));
  return {
    attempts: total,
    tokens: tokens.length > 0 ? { input: sumOf('input'), cached: sumOf('cached'), output: sumOf('output') } : null,
    attempts_without_tokens: total - tokens.length,
    usd: costs.length > 0 ? Math.round(sum(costs) * 1e6) / 1e6 : null,
    attempts_without_usd: total - costs.length,
  };
}
