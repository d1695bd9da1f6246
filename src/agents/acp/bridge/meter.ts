import type { SessionUpdate } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { Tell } from '../messages.ts';

const amount = z.number().nonnegative();
const part = amount.nullish().transform((count) => count ?? 0);
const tokensSchema = z
  .object({
    totalTokens: amount,
    outputTokens: amount,
    inputTokens: part,
    thoughtTokens: part,
    cachedReadTokens: part,
    cachedWriteTokens: part,
  })
  // Agents differ on whether the input has the cached tokens and the output the thoughts. They agree on the total.
  .transform(
    ({ totalTokens, outputTokens, inputTokens, thoughtTokens, cachedReadTokens: cached, cachedWriteTokens }) => {
      const rest = totalTokens - inputTokens - outputTokens - thoughtTokens;
      const output = outputTokens + (rest === 0 || rest === cached + cachedWriteTokens ? thoughtTokens : 0);
      return { input: Math.max(0, totalTokens - output - cached), cached, output };
    },
  );

const NONE = { input: 0, cached: 0, output: 0 };

/** Tells what the agent has used since the last time, from whichever figures it gives. */
export class Meter {
  /** The conversation's cost so far. The agent gives only that, so it is kept from one attempt to the next. */
  usd = 0;
  private last = NONE;
  private hasReplyTokens = false;

  constructor(
    private readonly tell: Tell,
    private readonly countsSinceStart: boolean,
  ) {}

  see(update: SessionUpdate): void {
    if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD') {
      const { amount: total } = update.cost;
      // A lower total means that the agent has begun to count anew.
      const usd = total < this.usd ? total : total - this.usd;
      this.usd = total;
      if (usd > 0) this.tell({ type: 'usage', ...NONE, usd });
    }
    // Qwen Code gives each reply's tokens here.
    const { data: tokens } = tokensSchema.safeParse(
      update.sessionUpdate === 'agent_message_chunk' && update._meta?.usage,
    );
    if (!tokens) return;
    this.hasReplyTokens = true;
    this.tell({ type: 'usage', ...tokens, usd: null });
  }

  endTurn(usage: unknown): void {
    const { data: tokens } = tokensSchema.safeParse(usage);
    if (!tokens || this.hasReplyTokens) return;
    const added = (kind: keyof typeof NONE) => Math.max(0, tokens[kind] - this.last[kind]);
    this.tell({ type: 'usage', input: added('input'), cached: added('cached'), output: added('output'), usd: null });
    if (this.countsSinceStart) this.last = tokens;
  }
}
