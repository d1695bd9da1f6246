import { existsSync } from 'node:fs';
import type { Turn } from '../../agents/adapter.ts';
import { adapterNamed } from '../../agents/adapters.ts';
import type { Activity } from '../../store/instances.ts';
import { Attempt } from '../../supervise/attempt.ts';

const STILL_MS = 2000;
// Past every wait that an adapter has, so nothing can change until the pane prints again.
const SETTLED_MS = 4000;
const START_UP_MS = 25_000;
// SIGHUP, SIGKILL and SIGTERM, as a shell reports them.
const ENDING_STATUSES = [129, 137, 143];

export type Status = Pick<Activity, 'status' | 'detail' | 'failed'>;

/** What has been seen of one launch of an instance's agent. */
export class Sight {
  readonly attempt: Attempt;
  /** It waits for its first prompt to be pasted. */
  isReady = false;
  private hasIdled = false;
  private stamp = '';
  private stampedAt = 0;
  private lookedAt = 0;
  private screen: string | null = null;
  private size = '';
  private changedAt = 0;
  private eventCount = 0;
  private eventAt = 0;
  private firstAt: number | undefined;

  constructor(folder: string) {
    this.attempt = new Attempt(folder);
  }

  /** An agent with hooks has started once the first has fired. Until then a paste would be lost. */
  get isListening(): boolean {
    return (
      !adapterNamed(this.attempt.adapter).hasHooks ||
      this.hasIdled ||
      ((this.eventCount > 0 || this.attempt.events.read().length > 0) && !this.observe('', 0, 0).isStarting)
    );
  }

  /** It ended on a signal that asks a program to go, as a shutdown or klique itself sends. */
  get wasEnded(): boolean {
    return ENDING_STATUSES.includes(this.attempt.exitCode ?? 0);
  }

  /** The conversation that its hooks have told of. */
  get session(): string | null {
    return this.observe('', 0, 0).session;
  }

  /** How many prompts its hooks have told of. Null for a CLI that cannot tell. */
  get promptCount(): number | null {
    return this.observe('', 0, 0).typed?.length ?? null;
  }

  /** It was given something to do, which it may take in without printing anything. */
  stir(): void {
    this.changedAt = performance.now();
  }

  /** Whether its screen has to be read, given tmux's stamp of its last output. An idle agent's does not. */
  needsLook(stamp: string): boolean {
    const now = performance.now();
    if (stamp !== this.stamp) [this.stamp, this.stampedAt] = [stamp, now];
    // By the last look and not by the clock, so that a late tick cannot pass over the moment when it settles.
    return this.lookedAt - Math.max(this.stampedAt, this.changedAt) < (this.isListening ? SETTLED_MS : START_UP_MS);
  }

  /** Null while it is too early to tell an agent that was adopted idle from one at work. */
  see(screen: string, size = this.size): Status | null {
    const now = performance.now();
    if (size !== this.size && this.screen !== null) this.screen = screen;
    this.size = size;
    this.attempt.events.read();
    const { count } = this.attempt.events;

    if (count !== this.eventCount) this.eventAt = now;
    if (screen !== this.screen || count !== this.eventCount) this.changedAt = now;
    this.firstAt ??= now;
    this.lookedAt = now;
    [this.screen, this.eventCount] = [screen, count];

    const stillMs = now - this.changedAt;
    const turn = this.observe(screen, stillMs, now - this.eventAt);
    this.isReady = turn.state.kind === 'ready';
    // Some CLIs fire no hook before their first prompt.
    this.hasIdled ||= turn.state.kind === 'ended';
    const status = this.statusOf(turn, stillMs);
    return status.status === 'running' && this.changedAt === this.firstAt ? null : status;
  }

  /** What a dialog on this screen asks, without the wait that keeps a passing one from showing. */
  dialogIn(screen: string): string | null {
    this.see(screen);
    const { state } = this.observe(screen, STILL_MS, STILL_MS);
    return state.kind === 'dialog' ? state.what : null;
  }

  private observe(screen: string, stillMs: number, sinceEventMs: number): Turn {
    const { attempt } = this;
    const prompted = existsSync(attempt.path('brief.md'));
    return attempt.observe({
      events: attempt.events.read(),
      screen,
      stillMs,
      sinceEventMs,
      reported: false,
      prompted,
    });
  }

  private statusOf({ state }: Turn, stillMs: number): Status {
    if (state.kind === 'dialog') return { status: 'needs you', detail: state.what };
    if (state.kind === 'failed')
      return { status: state.cause ? 'needs you' : 'ready', detail: state.why, failed: true };
    const isAtWork = this.isReady || (state.kind === 'working' && (stillMs < STILL_MS || !this.isListening));
    return { status: isAtWork ? 'running' : 'ready', detail: null };
  }
}
