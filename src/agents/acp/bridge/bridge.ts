import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { setImmediate as drained } from 'node:timers/promises';
import { type ClientConnection, client, MessageTooLargeError, RequestError } from '@agentclientprotocol/sdk';
import { messageOf } from '../../../errors.ts';
import { clip } from '../../../text/words.ts';
import type { Failure } from '../../adapter.ts';
import { eventWriter, MAX_EVENT_TEXT } from '../../inbox.ts';
import { excerpt, failed } from '../../turn-states.ts';
import { knownAgent } from '../known.ts';
import type { Order, Tell } from '../messages.ts';
import { AgentProcess } from './agent-process.ts';
import { Meter } from './meter.ts';
import { withKnownOptions } from './options.ts';
import { READ_ONLY } from './rules.ts';
import { CannotStart, IS_IT_ACP, openSession, type Session } from './session.ts';
import { Terminal } from './terminal.ts';
import { Transcript } from './transcript.ts';
import { Turn } from './turn.ts';

/** A banner or a stray line of a log does no harm. This many with no message between them is not ACP. */
const MAX_NOISE = 200;
/** Each refusal leads to a new prompt, so an agent that will not learn would be paid to try all night. */
const MAX_REFUSALS = 30;
/** What the SDK logs for an update that it does not know. That is ACP all the same, of a later version. */
const UNKNOWN_UPDATE = 'Error handling notification';
/** How long an agent that has closed its output may take to exit. */
const EXIT_MS = 2000;
/** Follows the agent's id for the conversation, in what klique keeps to resume it. */
const COST = / usd=([\d.e+-]+)$/;

/** Talks with one agent, turn after turn, and tells the engine where it stands. */
export class Bridge {
  private readonly tell: Tell;
  private readonly terminal: Terminal;
  private readonly transcript: Transcript;
  private readonly meter: Meter;
  private readonly agent: AgentProcess;
  private readonly connection: ClientConnection;
  private readonly news = new EventEmitter<{ message: []; broken: [why: string] }>();
  /** What the agent is to hear once its turn has ended. */
  private readonly waiting: string[] = [];
  private turn: Turn | null = null;
  /** Null until the conversation is open. What the agent sends before is a replay of its history. */
  private sessionId: string | null = null;
  private toldSession: string | null = null;
  private noise = 0;
  /** Since the person last spoke. */
  private refusals = 0;
  private hasAnswered = false;
  private isLeaving = false;

  constructor(
    private readonly folder: string,
    private readonly order: Order,
    argv: readonly string[],
  ) {
    this.tell = eventWriter(order.inbox);
    this.terminal = new Terminal({
      onMessage: (text) => this.queue(text),
      onInterrupt: () => this.interrupt(),
      onLeave: () => {
        this.isLeaving = true;
        this.news.emit('message');
      },
    });
    this.transcript = new Transcript(this.terminal);
    this.meter = new Meter(this.tell, knownAgent(order.agent)?.countsSinceStart ?? false);
    // The SDK logs a message that it cannot read, with the agent's text in it.
    console.error = (what) => what !== UNKNOWN_UPDATE && this.hearNoise();
    this.agent = new AgentProcess(argv, () => this.hearNoise());
    this.connection = client({ name: 'klique' })
      .onNotification('session/update', ({ params: { update, sessionId } }) => {
        this.noise = Math.min(this.noise, 1);
        if (sessionId !== this.sessionId) return;
        this.meter.see(update);
        // The next attempt counts on from this cost, however this one ends.
        if (this.toldSession) this.tellSession();
        this.turn?.see(update);
      })
      .onRequest(
        'session/request_permission',
        ({ params, signal }) => this.turn?.decide(params, signal) ?? { outcome: { outcome: 'cancelled' } },
      )
      .onRequest('fs/write_text_file', () => {
        if (order.rules !== 'review') throw RequestError.methodNotFound('fs/write_text_file');
        throw RequestError.invalidRequest(undefined, READ_ONLY);
      })
      .connect(withKnownOptions(this.agent.stream));
  }

  /** Resolves to the exit status, when the agent has gone, or has nothing to do and nobody to wait for. */
  async run(): Promise<number> {
    const { agent, connection, news } = this;
    this.terminal.show('starting');
    const hint = () => (this.sessionId ? '' : ` before it was ready. ${IS_IT_ACP}`);
    void connection.closed.then(() => {
      const { reason } = connection.signal;
      const why = `stopped speaking ACP (${excerpt(messageOf(reason), 200)})`;
      setTimeout(() => news.emit('broken', why), reason instanceof MessageTooLargeError ? 0 : EXIT_MS);
    });
    const broken = Promise.race([
      agent.ended,
      new Promise<{ how: string; code: number }>((resolve) => news.once('broken', (how) => resolve({ how, code: 1 }))),
    ]).then(({ how, code }) => ({ failure: failed(how + hint()), code: code > 128 ? code : 1 }));
    const talked = this.converse().then(
      () => null,
      (error: unknown) => {
        // A closed pipe fails whatever was asked, and how the agent ended says more.
        if (connection.signal.aborted) return broken;
        if (error instanceof CannotStart) return { failure: error.failure, code: 1 };
        throw error;
      },
    );
    const end = await Promise.race([broken, talked]);
    if (!end) return agent.close().then(() => 0);
    // An exit with no event has klique try a new conversation, in case the old one is at fault.
    if (this.order.resume && !this.sessionId && !end.failure.cause) this.show(end.failure, agent.otherOutput);
    else this.fail(end.failure, agent.otherOutput);
    return end.code;
  }

  private async converse(): Promise<void> {
    const { order, waiting } = this;
    let session = await openSession(this.connection.agent, order, order.resume?.replace(COST, '') ?? null);
    let failure = await this.enter(session);
    // A conversation that is damaged or too long would fail in the same way at every retry.
    if (session.isResumed && failure && !failure.cause && !this.hasAnswered) {
      session = await session.replace(failure.why);
      failure = await this.enter(session);
    }

    while (!this.isLeaving) {
      if (failure) this.fail(failure);
      else if (waiting.length === 0) this.tell({ type: 'ended' });
      if (waiting.length === 0) {
        if (order.headless) return;
        this.terminal.show(null);
        await once(this.news, 'message');
      }
      if (!this.isLeaving) failure = await this.takeTurn(session.id, waiting.splice(0).join('\n\n'));
    }
  }

  /** Takes the conversation's first turn, unless the person is to speak first. */
  private async enter({ id, agent, isResumed, lost }: Session): Promise<Failure | null> {
    const { order, transcript } = this;
    await drained();
    this.sessionId = id;
    this.toldSession = null;
    const keys = order.headless ? '' : ' Type to send it a message. Ctrl-C stops its turn.';
    transcript.note(`${excerpt(agent, 80)} ${isResumed ? 'goes on with its conversation' : 'is ready'}.${keys}`);
    if (lost) transcript.note(`This is a new conversation, since the agent ${lost}.`, 'warning');
    this.meter.usd = isResumed ? Number(COST.exec(order.resume ?? '')?.[1] ?? 0) : 0;
    if (isResumed) this.tellSession();
    const first = isResumed ? order.follow_up_path : order.brief_path;
    return first ? this.takeTurn(id, readFileSync(first, 'utf8')) : null;
  }

  private async takeTurn(sessionId: string, text: string): Promise<Failure | null> {
    const { folder, order, tell, terminal, transcript, meter, connection } = this;
    const onProgress = () => {
      this.hasAnswered = true;
      this.tellSession();
    };
    const turn = new Turn({
      agent: connection.agent,
      sessionId,
      folder,
      order,
      tell,
      terminal,
      transcript,
      meter,
      onProgress,
    });
    this.turn = turn;
    tell({ type: 'working' });
    terminal.show('working');
    transcript.message(text);
    const failure = await turn.take(text);
    this.turn = null;
    connection.signal.throwIfAborted();
    if (failure) return failure;
    if (turn.wasRefused && ++this.refusals >= MAX_REFUSALS)
      return failed(`asked ${MAX_REFUSALS} times for what klique refuses`);
    this.waiting.unshift(...turn.refusals);
    return null;
  }

  private queue(text: string): void {
    this.waiting.push(text);
    this.refusals = 0;
    this.tell({ type: 'typed', text: clip(text, MAX_EVENT_TEXT) });
    if (this.turn) this.transcript.note('Your message waits for the end of this turn. Ctrl-C ends it now.');
    this.news.emit('message');
  }

  private interrupt(): void {
    if (!this.turn) return;
    this.turn.refusals = [];
    this.transcript.note('You interrupted the turn.', 'warning');
    this.terminal.show('stopping');
    void this.turn.cancel();
  }

  private hearNoise(): void {
    if (++this.noise === 1) this.transcript.note('The agent printed something that is not ACP, which is passed over.');
    if (this.noise === MAX_NOISE) this.news.emit('broken', 'kept printing what is not ACP');
  }

  private tellSession(): void {
    const session = `${this.sessionId}${this.meter.usd > 0 ? ` usd=${this.meter.usd}` : ''}`;
    if (session !== this.toldSession) this.tell({ type: 'session', session });
    this.toldSession = session;
  }

  private fail(failure: Failure, output = ''): void {
    this.show(failure, output);
    this.tell({ type: 'failed', why: failure.why, cause: failure.cause });
  }

  private show({ why }: Failure, output: string): void {
    this.transcript.note(`The agent ${why.replace(/\.$/, '')}.`, 'warning', output);
  }
}
