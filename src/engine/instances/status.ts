import { existsSync } from 'node:fs';
import type { Turn } from '../../agents/adapter.ts';
import { adapterNamed } from '../../agents/adapters.ts';
import { STILL_MS } from '../../agents/turn-states.ts';
import type { Activity } from '../../store/instances.ts';
import { Attempt } from '../../supervise/attempt.ts';
import { statusOf } from '../../supervise/status.ts';
import { TurnClock } from '../../supervise/turn-clock.ts';

// This is past every wait that an adapter has, so nothing can change until the pane prints again.
const SETTLED_MS = 4000;
const START_UP_MS = 25_000;
// SIGHUP, SIGKILL and SIGTERM, as a shell reports them.
const ENDING_STATUSES = [129, 137, 143];
// The person directs this agent, so it may be idle for as long as they like.
const EXPECTED = { idleLimitMs: Number.POSITIVE_INFINITY, isHeadless: false, isResumed: false };

export type Shown = Pick<Activity, 'status' | 'detail' | 'failed'>;

/** What has been seen of one launch of an instance's agent. The monitor reads its screen, together with all others. */
export class InstanceWatch {
  readonly attempt: Attempt;
  /** It waits for its first prompt to be pasted. */
  isReady = false;
  private readonly clock: TurnClock;
  private readonly prompted: boolean;
  private hasIdled = false;
  private stamp = '';
  private sinceStampMs = 0;

  constructor(folder: string) {
    this.attempt = new Attempt(folder);
    this.prompted = existsSync(this.attempt.briefPath);
    this.clock = new TurnClock(this.attempt, { ...EXPECTED, prompted: this.prompted, isAdHoc: true });
  }

  /** An agent with hooks has started once the first has fired. Until then a paste would be lost. */
  get isListening(): boolean {
    if (!adapterNamed(this.attempt.adapter).hasHooks || this.hasIdled) return true;
    return this.attempt.events.read().length > 0 && !this.peek().isStarting;
  }

  /** It ended on a signal that asks a program to go, as a shutdown or klique itself sends. */
  get wasEnded(): boolean {
    return ENDING_STATUSES.includes(this.attempt.exitCode ?? 0);
  }

  /** The turn by its hooks alone, or as it would be if this screen had long been still. No clock moves. */
  peek(screen = ''): Turn {
    const { attempt, prompted } = this;
    const stillMs = screen ? STILL_MS : 0;
    return attempt.observe({
      events: attempt.events.read(),
      screen,
      stillMs,
      sinceEventMs: stillMs,
      reported: false,
      prompted,
    });
  }

  stir(): void {
    this.clock.stir();
  }

  /** Whether its screen has to be read, given tmux's stamp of its last output. An idle agent's does not. */
  needsLook(stamp: string): boolean {
    if (stamp !== this.stamp) [this.stamp, this.sinceStampMs] = [stamp, 0];
    return Math.min(this.sinceStampMs, this.clock.stillMs) < (this.isListening ? SETTLED_MS : START_UP_MS);
  }

  /** Null while it is too early to tell an agent that was adopted idle from one at work. */
  see(screen: string, size: string): Shown | null {
    const { clock } = this;
    const turn = clock.look({ screen, size, isHeld: false });
    this.sinceStampMs += clock.elapsedMs;
    this.isReady = turn.state.kind === 'ready';
    // Some CLIs fire no hook before their first prompt.
    this.hasIdled ||= turn.state.kind === 'ended';
    const status = statusOf({ turn, clocks: clock, pane: 'alive', exitCode: null, report: null, output: '' }, EXPECTED);
    if (status?.kind === 'dialog') return { status: 'needs you', detail: status.what };
    if (status?.kind === 'stuck' || status?.kind === 'limited')
      return { status: status.cause ? 'needs you' : 'ready', detail: status.what, failed: true };
    const isAtWork = this.isReady || (status?.kind === 'working' && (clock.stillMs < STILL_MS || !this.isListening));
    if (!isAtWork) return { status: 'ready', detail: null };
    return clock.hasSeenChange ? { status: 'running', detail: null } : null;
  }
}
