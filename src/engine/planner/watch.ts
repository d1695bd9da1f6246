import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Turn } from '../../agents/adapter.ts';
import type { Attempt } from '../../agents/attempt.ts';
import { pastePrompt } from '../../agents/launch.ts';
import { readReport } from '../../agents/report.ts';
import { planPathOf } from '../../store/drafts.ts';
import { duration } from '../../text/words.ts';
import type { Standing } from '../../workflow/events.ts';
import { notify } from '../notify.ts';
import { howItDied, stuck } from '../standings.ts';
import type { PlannerJob } from './job.ts';

const TICK_MS = 200;
// What the person sent just before they detached needs this long to show as a new turn.
const DETACH_MS = 1500;
const SETTLE_MS = 3000;

type Ending = Extract<Standing, { kind: 'reported' | 'silent' | 'stuck' }> | { kind: 'forgot' };

/** Waits for the end of the planner's turn, and tells the person of any dialog meanwhile. */
export async function watchPlanner(
  job: PlannerJob,
  attempt: Attempt,
): Promise<{ ending: Ending; session: string | null }> {
  const { session, order, abort } = job;
  const unchangedFor = stopwatch();
  let wasHeld = false;
  for (; ; await sleep(TICK_MS, null, { signal: abort })) {
    const found = await session.pane();
    const pane = found?.attempt === attempt.name ? found : null;
    const { exitCode } = attempt;
    const isAlive = pane !== null && !pane.isDead && exitCode === null;
    const screen = isAlive ? await session.screen(pane) : '';
    const events = attempt.readEvents();
    const reported = existsSync(attempt.reportPath);
    const stillMs = unchangedFor('activity', `${events.length} ${reported} ${screen}`);
    const sinceEventMs = unchangedFor('events', events.length);
    const turn = attempt.observe({ screen, stillMs, sinceEventMs, reported, prompted: true });
    if (isAlive && turn.state.kind === 'ready') await pastePrompt(attempt, session, pane);
    const asking = isAlive && turn.state.kind === 'dialog' ? turn.state.what : null;
    tellOfDialog(job, asking);
    // The screen behind a dialog may blink for ever.
    const waitedMs = Math.max(stillMs, asking ? unchangedFor('dialog', `${events.length} ${asking}`) : 0);

    const isHeld = isAlive && pane.isAttached && pane.wasTypedIn;
    const sinceHoldMs = unchangedFor('hold', isHeld);
    wasHeld ||= isHeld;
    if (isHeld || (wasHeld && sinceHoldMs < DETACH_MS)) continue;

    const report = isAlive && turn.state.kind === 'working' ? null : readReport(attempt.reportPath, 'planner');
    const end = (ending: Ending) => ({ ending, session: turn.session ?? job.progress.session });
    if (report?.report && !asking) return end({ kind: 'reported', report: report.report });
    if (isAlive ? turn.state.kind === 'ended' : exitCode === 0) {
      return end({ kind: 'silent', problem: report?.problem ?? null });
    }
    if (isAlive) {
      const trouble = troubleOf(turn.state, Math.min(waitedMs, sinceHoldMs), order.idleMs);
      if (trouble) return end(stuck(trouble, screen));
    } else if (!pane && exitCode === null) return end(stuck('lost its tmux session', ''));
    else if (job.progress.session && !turn.session) return end({ kind: 'forgot' });
    // tmux may not have read the last of its output until the pane is dead.
    else if (!pane || pane.isDead || stillMs > SETTLE_MS) {
      return end(stuck(howItDied(exitCode), pane ? await session.scrollback(pane) : ''));
    }
  }
}

function troubleOf(state: Turn['state'], waitedMs: number, idleMs: number): string | null {
  if (state.kind === 'failed') return state.why;
  if (waitedMs < idleMs) return null;
  return state.kind === 'dialog'
    ? `${state.what}, and got no answer in ${duration(idleMs)}`
    : `has shown no activity for ${duration(idleMs)}`;
}

function tellOfDialog(job: PlannerJob, asking: string | null): void {
  if (asking === job.progress.asking) return;
  if (!asking) {
    job.save({ asking }, 'The planner goes on.');
    return;
  }
  const { repo, feature } = job.order;
  const message = `The planner ${asking}. Answer it with: klique attach planner`;
  job.save({ asking }, message);
  const variables = {
    KLIQUE_QUESTION_KIND: 'attention',
    KLIQUE_QUESTION_TEXT: message,
    KLIQUE_PLAN: planPathOf(feature),
  };
  notify({ ...job.order.notify, repo, message, variables }, job.env);
}

/** Gives how long a value has stayed the same. A long gap between two looks, as in a laptop's sleep, counts little. */
function stopwatch(): (name: string, value: unknown) => number {
  const known = new Map<string, { value: unknown; at: number; ms: number }>();
  return (name, value) => {
    const [last, at] = [known.get(name), performance.now()];
    const ms = last && last.value === value ? last.ms + Math.min(at - last.at, 10 * TICK_MS) : 0;
    known.set(name, { value, at, ms });
    return ms;
  };
}
