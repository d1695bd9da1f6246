import { setImmediate as drained, setTimeout as sleep } from 'node:timers/promises';
import type {
  ClientContext,
  RequestPermissionRequest,
  RequestPermissionResponse,
  SessionUpdate,
} from '@agentclientprotocol/sdk';
import { Mutex } from 'async-mutex';
import * as z from 'zod';
import type { Failure } from '../../adapter.ts';
import { causeOfStatus } from '../../http-failure.ts';
import { excerpt, failed } from '../../turn-states.ts';
import { knownAgent } from '../known.ts';
import type { Order } from '../messages.ts';
import { askPerson, type Places } from './ask.ts';
import { failureOf, failureWith } from './failure.ts';
import type { Meter } from './meter.ts';
import { judge } from './rules.ts';
import { describeCall, type ToolCall, ToolCalls } from './tool-calls.ts';

const CANCELLED = { outcome: { outcome: 'cancelled' } } as const;
/** The engine hears of a tool's progress no more often than this. */
const NEWS_MS = 1000;
const BROKE_OFF = 'broke off its turn';
const endSchema = z.object({ stopReason: z.string(), usage: z.unknown().optional() }).catch({ stopReason: 'end_turn' });

interface Context extends Places {
  agent: ClientContext;
  sessionId: string;
  order: Order;
  meter: Meter;
  /** The model has answered, so the conversation is worth resuming. */
  onProgress(): void;
}

/** One prompt, and all that the agent does until it stops. */
export class Turn {
  /**
   * What the agent has to be told of the calls that were refused. A refusal cannot carry a reason, and most agents end
   * their turn on one, so these become the next prompt.
   */
  refusals: string[] = [];
  /** It was klique's rules that cut the turn short. */
  wasRefused = false;
  private readonly calls: ToolCalls;
  private readonly asking = new Mutex();
  private readonly over = new AbortController();
  /** The last piece of text since the last tool. */
  private lastWords = '';
  /** The last thing that happened is the person's no. */
  private wasDenied = false;
  private toldMs = 0;

  constructor(private readonly context: Context) {
    this.calls = new ToolCalls(context.order.worktree);
  }

  /** Resolves when the turn has ended, to its failure if it had one. */
  async take(text: string): Promise<Failure | null> {
    const { agent, sessionId, meter, order, transcript } = this.context;
    const known = knownAgent(order.agent);
    const [reply] = await Promise.allSettled([
      agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] }),
    ]);
    // The SDK may hand over a reply ahead of the updates that came before it.
    await drained();
    const wasCancelled = this.over.signal.aborted;
    this.over.abort();
    await this.asking.waitForUnlock();
    transcript.flush();
    // klique may end the agent as soon as it hears that the turn is over.
    await sleep(known?.savesWithinMs ?? 0);
    if (reply.status === 'rejected') return wasCancelled ? null : failureOf(reply.reason, BROKE_OFF);

    const { stopReason, usage } = endSchema.parse(reply.value);
    meter.endTurn(usage);
    if (stopReason === 'refusal') return failed('was refused by its model');
    if (stopReason.startsWith('max_'))
      transcript.note(`The turn ended at the agent's own limit (${excerpt(stopReason, 40)}).`);
    const isOwnEnd = stopReason === 'end_turn' && !wasCancelled && !this.wasDenied;
    const error = isOwnEnd && known?.errorIn?.(this.lastWords);
    if (error) return failureWith(error.text, causeOfStatus(error.status ?? 0), BROKE_OFF);
    if (isOwnEnd) this.context.onProgress();
    return null;
  }

  async cancel(): Promise<void> {
    const { agent, sessionId } = this.context;
    if (this.over.signal.aborted) return;
    // An agent that has gone needs no telling.
    const sent = agent.notify('session/cancel', { sessionId }).catch(() => null);
    this.over.abort();
    await sent;
  }

  see(update: SessionUpdate): void {
    const { transcript, tell } = this.context;
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
      case 'agent_thought_chunk': {
        const { content } = update;
        const text = content.type === 'text' ? content.text : `[${content.type}]`;
        const isThought = update.sessionUpdate === 'agent_thought_chunk';
        if (!isThought && text.trim()) this.lastWords = text;
        transcript.stream(text, isThought ? 'dim' : 'plain');
        return;
      }
      case 'tool_call':
      case 'tool_call_update': {
        const isNew = update.sessionUpdate === 'tool_call';
        const call = isNew ? this.calls.begin(update) : this.calls.merge(update);
        const { status = 'pending' } = update;
        if (isNew) {
          this.lastWords = '';
          this.goesOn();
        }
        if (status !== 'pending' || call.command !== null) transcript.call(call);
        if (status === 'completed' || status === 'failed') transcript.result(call, status === 'failed');
        // A long command's output is not printed as it comes, and still shows that the agent is not stuck.
        if (this.asking.isLocked() || performance.now() - this.toldMs < NEWS_MS) return;
        this.toldMs = performance.now();
        tell({ type: 'working' });
        return;
      }
      case 'plan': {
        const steps = update.entries.map(
          ({ status, content }) => `[${status === 'completed' ? 'x' : ' '}] ${excerpt(content, 200)}`,
        );
        transcript.note('Its plan:', 'dim', steps.join('\n'));
        return;
      }
      case 'notice':
        transcript.note('The agent notes:', 'dim', [update.title, update.description ?? ''].join('\n').trim());
    }
  }

  /** Requests that come together are taken one at a time. `withdrawn` fires if the agent takes this one back. */
  decide({ toolCall, options }: RequestPermissionRequest, withdrawn: AbortSignal): Promise<RequestPermissionResponse> {
    this.goesOn();
    return this.asking.runExclusive(async () => {
      const { order, transcript } = this.context;
      await drained();
      const call = this.calls.merge(toolCall);
      const gone = AbortSignal.any([withdrawn, this.over.signal]);
      if (gone.aborted || options.length === 0) return CANCELLED;
      const selected = ({ optionId }: { optionId: string }) =>
        ({ outcome: { outcome: 'selected', optionId } }) as const;

      const verdict = judge(call, options, order);
      if (verdict.kind === 'refuse') {
        this.wasRefused = true;
        return this.refuse('klique', call, verdict.reason);
      }
      // "Always" would keep the agent's next requests from the rules.
      const once = verdict.kind === 'allow' && options.find(({ kind }) => kind === 'allow_once');
      if (once) return selected(once);

      transcript.call(call);
      const answer = await askPerson(call, options, gone, this.context);
      if (!answer) return CANCELLED;
      if (answer.text) return this.refuse('The person', call, `They say: ${answer.text}`);
      this.wasDenied = answer.option.kind.startsWith('reject');
      // An instance waits for the person's next message.
      if (this.wasDenied && order.rules !== 'none')
        this.refusals.push(refusal('The person', call, 'Do without it, or say in your report that you cannot.'));
      return selected(answer.option);
    });
  }

  /** The model has made a call. If that comes after the person's no, it needs no telling. */
  private goesOn(): void {
    this.context.onProgress();
    this.wasDenied = false;
    if (!this.over.signal.aborted) this.refusals = [];
  }

  /** The turn is cut short, so that the agent hears the reason before it tries another way. */
  private async refuse(who: string, call: ToolCall, reason: string): Promise<RequestPermissionResponse> {
    this.context.transcript.call(call);
    this.refusals.push(refusal(who, call, reason));
    await this.cancel();
    return CANCELLED;
  }
}

function refusal(who: string, call: ToolCall, reason: string): string {
  const { action, subject } = describeCall(call);
  return `${who} refused permission ${action}: ${excerpt(subject, 200)}\n${reason}\nGo on with your work, and repeat any other call that was cut short.`;
}
