import type { Usage } from './adapter.ts';

/** The sum has a cost only if every part has one. Null when there are no parts. */
export function totalUsage(parts: readonly Usage[]): Usage | null {
  if (parts.length === 0) return null;
  const sum = (key: keyof Usage) => parts.reduce((total, part) => total + (part[key] ?? 0), 0);
  return {
    inputTokens: sum('inputTokens'),
    cachedTokens: sum('cachedTokens'),
    outputTokens: sum('outputTokens'),
    usd: parts.some(({ usd }) => usd === null) ? null : sum('usd'),
  };
}

/** For a CLI that gives a cost of 0 for a model whose price it does not know. */
export function withoutZeroCost(usage: Usage | null): Usage | null {
  return usage && { ...usage, usd: usage.usd || null };
}
