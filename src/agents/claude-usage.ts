import * as z from 'zod';
import type { AttemptRecord, Usage } from './adapter.ts';
import { JsonLines } from './json-lines.ts';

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
const messageSchema = z.object({
  id: z.string(),
  usage: z.object({
    input_tokens: count,
    cache_creation_input_tokens: count,
    cache_read_input_tokens: count,
    output_tokens: count,
  }),
});
const entrySchema = z.object({
  type: z.enum(['user', 'assistant']),
  timestamp: z.string(),
  message: messageSchema.optional().catch(undefined),
});
const lineSchema = z.discriminatedUnion('type', [totalsSchema, entrySchema]);
type Line = z.infer<typeof lineSchema>;

const NOTHING: Usage = { inputTokens: 0, cachedTokens: 0, outputTokens: 0, usd: 0 };

/** From the transcripts, which every mode writes. There are several after `/clear`. */
export function usageOf({ events, startedMs }: AttemptRecord): Usage | null {
  const paths = new Set(events.flatMap((event) => eventSchema.safeParse(event).data?.transcript_path ?? []));
  const transcripts = [...paths].map(readTranscript).filter((lines) => lines !== null);
  return transcripts.length > 0 ? sum(transcripts.map((lines) => usageSince(startedMs, lines))) : null;
}

function readTranscript(path: string): Line[] | null {
  const lines = new JsonLines(path, (line) => [lineSchema.safeParse(line).data ?? []].flat()).read();
  return lines && z.array(lineSchema).parse(lines);
}

function usageSince(startedMs: number, lines: Line[]): Usage {
  const start = lines.findIndex((line) => line.type !== 'cost-state' && Date.parse(line.timestamp) >= startedMs);
  if (start < 0) return NOTHING;
  const last = lines.at(-1);
  if (last?.type !== 'cost-state') return ofReplies(lines.slice(start));
  const earlier = lines.slice(0, start).findLast((line) => line.type === 'cost-state');
  const added = sum([ofTotals(last), earlier ? ofTotals(earlier, -1) : NOTHING]);
  // Totals that have shrunk were not carried over.
  return Object.values(added).some((value) => value < 0) ? ofTotals(last) : added;
}

function ofTotals({ modelUsage, totalCostUSD, hasUnknownModelCost }: z.infer<typeof totalsSchema>, sign = 1): Usage {
  const models = Object.values(modelUsage).map((model) => ({
    inputTokens: sign * (model.inputTokens + model.cacheCreationInputTokens),
    cachedTokens: sign * model.cacheReadInputTokens,
    outputTokens: sign * model.outputTokens,
    usd: null,
  }));
  return { ...sum(models), usd: hasUnknownModelCost ? null : sign * totalCostUSD };
}

/** For a process that was killed before it wrote its totals. A reply has a line for each of its parts. */
function ofReplies(lines: Line[]): Usage {
  const messages = lines.flatMap((line) => (line.type === 'assistant' && line.message) || []);
  const replies = [...new Map(messages.map(({ id, usage }) => [id, usage])).values()].map((usage) => ({
    inputTokens: usage.input_tokens + usage.cache_creation_input_tokens,
    cachedTokens: usage.cache_read_input_tokens,
    outputTokens: usage.output_tokens,
    usd: null,
  }));
  return sum(replies);
}

function sum(parts: Usage[]): Usage {
  return parts.reduce(
    (total, part) => ({
      inputTokens: total.inputTokens + part.inputTokens,
      cachedTokens: total.cachedTokens + part.cachedTokens,
      outputTokens: total.outputTokens + part.outputTokens,
      usd: total.usd === null || part.usd === null ? null : total.usd + part.usd,
    }),
    NOTHING,
  );
}
