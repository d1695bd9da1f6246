import type { Turn } from '../agents/adapter.ts';
import { adapterNamed } from '../agents/adapters.ts';
import { stampOf } from '../system/files.ts';
import type { Attempt } from './attempt.ts';
import { giveHelp } from './sandbox-help.ts';
import { ScreenActivity } from './screen-activity.ts';

/** A longer gap between two looks is a laptop's sleep, and no stillness. */
const MAX_GAP_MS = 2000;
/** How long a turn may go on after its report with no hook event. A model's last reply, or a Stop hook, takes a while. */
const AFTER_REPORT_MS = { withHooks: 60_000, without: 10_000 };

interface Look {
  screen: string;
  /** A pane of another size shows another screen, though the agent has done nothing. */
  size: string | undefined;
  /** The person has typed to the agent, and is still there. */
  isHeld: boolean;
}

/** Follows one attempt's turn from look to look, and keeps the clocks that stop klique from waiting without end. */
export class TurnClock {
  /** Since the last look. */
  elapsedMs = 0;
  /** How long the screen, the events and the report have stayed just the same. */
  stillMs = 0;
  /** The same, with spinners and clocks left out. */
  idleMs = 0;
  /** How long the turn has been in its state, with no event. */
  stateMs = 0;
  hasSeenChange = false;
  private lookedAt = performance.now();
  private last: Look | null = null;
  private redraws = 0;
  /** The report that the agent had when the person came. What they asked for may take it longer. */
  private reportBeforeHold: string | null = null;
  private readonly activity: ScreenActivity;
  private readonly clocks = new Map<string, { value: string; ms: number }>();

  constructor(
    private readonly attempt: Attempt,
    private readonly options: { idleLimitMs: number; isHeadless: boolean; prompted: boolean; isAdHoc?: boolean },
  ) {
    this.activity = new ScreenActivity(adapterNamed(attempt.adapter).hasHooks && !options.isHeadless);
  }

  look(look: Look): Turn {
    const { attempt, last } = this;
    const { isHeadless, prompted, isAdHoc } = this.options;
    const { screen, size, isHeld } = look;
    // An idle ad-hoc agent is not looked at, and no limit hangs on its clocks.
    this.elapsedMs = Math.min(performance.now() - this.lookedAt, isAdHoc ? Number.POSITIVE_INFINITY : MAX_GAP_MS);
    this.lookedAt = performance.now();
    this.last = look;
    if (last && screen !== last.screen && (size === last.size || !size)) this.redraws++;

    giveHelp(attempt.folder);
    const events = attempt.events.read();
    const { count } = attempt.events;
    // The person directs an ad-hoc agent, so no report ends its turn.
    const report = isAdHoc ? 'absent' : stampOf(attempt.reportPath);
    const reported = report !== 'absent';
    if (isHeld && !last?.isHeld) this.reportBeforeHold = report;
    this.stillMs = this.unchangedFor('still', `${count} ${reported} ${this.redraws}`);
    this.hasSeenChange ||= last !== null && this.stillMs === 0;
    this.idleMs = this.unchangedFor('idle', `${count} ${report} ${isHeld} ${this.activity.count(screen)}`);
    const sinceEventMs = this.unchangedFor('event', `${count}`);

    const seen = { events, screen: isHeadless ? '' : screen, stillMs: this.stillMs, sinceEventMs, reported, prompted };
    const turn = attempt.observe(seen);
    const isOverdue = this.isOverdue(report, isHeld, count > 0 || turn.session !== null);
    const state: Turn['state'] = reported && isOverdue && turn.state.kind !== 'failed' ? { kind: 'ended' } : turn.state;
    this.stateMs = this.unchangedFor('state', state.kind === 'dialog' ? `${count} ${state.what}` : state.kind);
    return { ...turn, state };
  }

  /** The agent was given something to do, which it may take in without printing anything. */
  stir(): void {
    this.redraws++;
    this.stillMs = 0;
  }

  /** Once there is a report, the screen has no say: hook events alone prolong the turn, and not beyond the idle limit. */
  private isOverdue(report: string, isHeld: boolean, hasHooks: boolean): boolean {
    const sinceReportMs = this.unchangedFor('report', `${report === 'absent'} ${isHeld}`);
    const quietMs = this.unchangedFor('quiet', `${this.attempt.events.count} ${report} ${isHeld}`);
    const isQuiet = report !== this.reportBeforeHold && quietMs >= AFTER_REPORT_MS[hasHooks ? 'withHooks' : 'without'];
    return !isHeld && (isQuiet || sinceReportMs >= this.options.idleLimitMs);
  }

  private unchangedFor(name: string, value: string): number {
    const clock = this.clocks.get(name);
    const ms = clock?.value === value ? clock.ms + this.elapsedMs : 0;
    this.clocks.set(name, { value, ms });
    return ms;
  }
}
