import * as z from 'zod';
import { statsOf } from '../../system/folders.ts';
import type { AttemptRecord, Usage } from '../adapter.ts';
import { JsonLines, matching } from '../json-lines.ts';
import { totalUsage, usageOf } from '../usage.ts';

const count = z.number().nonnegative().default(0);
const eventSchema = z.object({ transcript_path: z.string() });

/** A conversation's totals, subagents included. Claude Code writes them as it exits, and a resume goes on from them. */
const totalsSchema = z.object({
  type: z.literal('cost-state'),
  totalCostUSD: count,
  hasUnknownModelCost: z.boolean().optional(),
  modelUsage: z.record(
    z.string(),
    z.object({ inputTokens: count, cacheCreationInputTokens: count, cacheReadInputTokens: count, outputTokens: count }),
  ),
});
const tokensSchema = z
  .object({
    input_tokens: count,
    cache_creation_input_tokens: count,
    cache_read_input_tokens: count,
    output_tokens: count,
  })
  .transform(({ input_tokens: input, cache_creation_input_tokens: written, ...tokens }) =>
    usageOf(input + written, tokens.cache_read_input_tokens, tokens.output_tokens),
  );
const entrySchema = z.object({
  type: z.enum(['user', 'assistant']),
  timestamp: z.string(),
  message: z.object({ id: z.string(), usage: tokensSchema }).optional().catch(undefined),
});
const lineSchema = z.discriminatedUnion('type', [totalsSchema, entrySchema]);
type Totals = z.infer<typeof totalsSchema>;

const NOTHING = usageOf(0, 0, 0, 0);

/** Reads the transcripts, which every mode writes. An attempt has several after `/clear`. */
export function readUsage({ events, startedMs }: AttemptRecord): Usage | null {
  const paths = new Set<string>();
  for (const { transcript_path: path } of matching(eventSchema, events))
    if (!paths.has(path) && statsOf(path)?.isFile()) paths.add(path);
  return totalUsage([...paths].map((path) => usageSince(startedMs, path)));
}

function usageSince(startedMs: number, transcript: string): Usage {
  let hasBegun = false;
  let earlier: Totals | undefined;
  let last: Totals | undefined;
  // A reply has a line for each of its parts.
  const replies = new Map<string, Usage>();
  for (const line of matching(lineSchema, new JsonLines(transcript))) {
    last = line.type === 'cost-state' ? line : undefined;
    hasBegun ||= line.type !== 'cost-state' && Date.parse(line.timestamp) >= startedMs;
    if (!hasBegun) earlier = last ?? earlier;
    else if (line.type === 'assistant' && line.message) replies.set(line.message.id, line.message.usage);
  }
  if (!hasBegun) return NOTHING;
  // The process was killed before it wrote its totals.
  if (!last) return totalUsage([...replies.values()]) ?? NOTHING;
  const added = totalUsage([usageInTotals(last), earlier ? usageInTotals(earlier, -1) : NOTHING]) ?? NOTHING;
  // If the totals have shrunk, Claude Code did not carry the earlier ones over.
  return Object.values(added).some((value) => value < 0) ? usageInTotals(last) : added;
}

/** With a `sign` of -1, adding the result subtracts these totals. */
function usageInTotals({ modelUsage, totalCostUSD, hasUnknownModelCost }: Totals, sign = 1): Usage {
  const models = Object.values(modelUsage);
  const sum = (key: keyof (typeof models)[number]) => models.reduce((total, model) => total + sign * model[key], 0);
  const input = sum('inputTokens') + sum('cacheCreationInputTokens');
  const usd = hasUnknownModelCost ? null : sign * totalCostUSD;
  return usageOf(input, sum('cacheReadInputTokens'), sum('outputTokens'), usd);
}
