import { watch } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Turn } from '../agents/adapter.ts';
import { readReport } from '../agents/read-report.ts';
import { orElse } from '../errors.ts';
import { ERRORS_FILE, OUTPUT_FILE } from '../system/runner/launcher.ts';
import type { Pane } from '../system/tmux/session.ts';
import type { Attempt } from './attempt.ts';
import { Headless } from './hosts/headless.ts';
import type { Host } from './hosts/host.ts';
import { sendFirstPrompt } from './send.ts';
import { type Expectation, type Status, statusOf, WORKING } from './status.ts';
import { TurnClock } from './turn-clock.ts';

const TICK_MS = 400;
// A dead agent's question may stay open all night. A report that is written by hand still wakes the watch at once.
const DEAD_TICK_MS = 5000;
// What the person sent just before they detached needs this long to show as a new turn.
const DETACH_MS = 1500;
const FLOOD_EVENTS = 10;

export interface Seen {
  status: Status;
  turn: Turn;
  pane: Pane | null;
  isAlive: boolean;
  output: string;
  /** The person has typed to the agent, and is still there. */
  isHeld: boolean;
  /** That hold has ended with this look. */
  wasReleased: boolean;
}

/** Looks at one attempt's agent again and again. It decides nothing. */
export class Watch {
  readonly clock: TurnClock;
  private readonly expected: Expectation;
  private status = WORKING;
  private detachedMs = 0;
  /** What a dead pane shows, which can no longer change. */
  private lastWords: string | null = null;

  constructor(
    private readonly host: Host,
    private readonly attempt: Attempt,
    private readonly options: Omit<Expectation, 'isHeadless'> & { role: string; prompted: boolean },
  ) {
    this.expected = { ...options, isHeadless: host instanceof Headless };
    this.clock = new TurnClock(attempt, { ...options, ...this.expected });
  }

  /** Gives a look at each tick, and at once when the agent files something. It ends when it is aborted. */
  async *looks(abort: AbortSignal): AsyncGenerator<Seen> {
    const { attempt } = this;
    let alarm = new AbortController();
    const wake = () => alarm.abort();
    // Output is no news, and can come faster than the ticks.
    const onChange = (name: unknown) => (name === OUTPUT_FILE || name === ERRORS_FILE ? attempt.shortenLogs() : wake());
    const folders = [attempt.folder, attempt.inbox].flatMap((folder) => watchIfPossible(folder, onChange));
    abort.addEventListener('abort', wake);
    try {
      while (!abort.aborted) {
        alarm = new AbortController();
        const before = attempt.events.count;
        const seen = await this.look();
        yield seen;
        // In a flood each event would wake it, and it would never rest.
        if (attempt.events.count - before > FLOOD_EVENTS) await sleep(TICK_MS);
        const isResting = this.lastWords !== null && seen.status.kind === 'stuck' && !seen.isHeld;
        await sleep(isResting ? DEAD_TICK_MS : TICK_MS, null, { signal: alarm.signal }).catch(() => null);
      }
    } finally {
      abort.removeEventListener('abort', wake);
      for (const folder of folders) folder.close();
    }
  }

  private async look(): Promise<Seen> {
    const { host, attempt, clock } = this;
    const found = await host.pane();
    const pane = found?.attempt === attempt.name ? found : null;
    // This is read after the pane, so that a dead pane with no exit status really has none.
    const { exitCode } = attempt;
    const isAlive = pane !== null && !pane.isDead && exitCode === null;
    const screen = isAlive ? await host.screen(pane) : '';
    attempt.shortenLogs();
    const turn = clock.look({ screen, size: pane?.size, isHeld: pane?.wasTypedIn ?? false });
    if (isAlive && turn.state.kind === 'ready') await sendFirstPrompt(attempt, host, pane);

    this.detachedMs = pane?.wasTypedIn && !pane.isAttached ? this.detachedMs + clock.elapsedMs : 0;
    const wasReleased = this.detachedMs >= DETACH_MS;
    if (wasReleased) await host.forgetTyping();

    const isOver = !isAlive || turn.state.kind === 'ended' || turn.state.kind === 'failed';
    const report = isOver ? readReport(attempt.reportPath, this.options.role) : null;
    const isOnScreen = isAlive && !this.expected.isHeadless;
    // The events are read after the screen, which may therefore lack what the agent said of its failure.
    const latest = isOnScreen && turn.state.kind === 'failed' ? (await host.screen(pane)) || screen : screen;
    const output = report?.report || isOnScreen ? latest : await this.outputOf(pane);
    const life = isAlive ? 'alive' : !pane ? 'gone' : pane.isDead ? 'dead' : 'exiting';
    this.status = statusOf({ turn, clocks: clock, pane: life, exitCode, report, output }, this.expected) ?? this.status;
    const isHeld = Boolean(pane?.wasTypedIn) && !wasReleased;
    return { status: this.status, turn, pane, isAlive, output, isHeld, wasReleased };
  }

  private async outputOf(pane: Pane | null): Promise<string> {
    const output = this.lastWords ?? (pane ? await this.host.scrollback(pane) : '');
    if (!pane || pane.isDead) this.lastWords = output;
    return output;
  }
}

/** A watch only spares a wait for the next tick, so a system that has run out of them is no fault. */
function watchIfPossible(folder: string, onChange: (name: unknown) => void) {
  return orElse(() => [watch(folder, (_, name) => onChange(name)).on('error', onChange)], []);
}
