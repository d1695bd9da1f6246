import type { Usage } from './adapter.ts';

/** `input` is without the tokens that were read from a cache. */
export function usageOf(input: number, cached: number, output: number, usd: number | null = null): Usage {
  return { inputTokens: input, cachedTokens: cached, outputTokens: output, usd };
}

/** The sum has a cost only if every part has one. Null when there are no parts. */
export function totalUsage(parts: readonly Usage[]): Usage | null {
  if (parts.length === 0) return null;
  const sum = (key: keyof Usage) => parts.reduce((total, part) => total + (part[key] ?? 0), 0);
  const cost = parts.some(({ usd }) => usd === null) ? null : sum('usd');
  return usageOf(sum('inputTokens'), sum('cachedTokens'), sum('outputTokens'), cost);
}

/** For a CLI that gives a cost of 0 for a model whose price it does not know. */
export function withoutZeroCost(usage: Usage | null): Usage | null {
  return usage && { ...usage, usd: usage.usd || null };
}
