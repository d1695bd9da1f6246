import { setTimeout as sleep } from 'node:timers/promises';
import { readReport } from '../../agents/report.ts';
import { planPathOf } from '../../store/drafts.ts';
import type { Attempt } from '../../supervise/attempt.ts';
import { pastePrompt } from '../../supervise/launch.ts';
import { failed, howItDied, stuck } from '../../supervise/status.ts';
import { TurnWatch } from '../../supervise/turn-watch.ts';
import { duration } from '../../text/words.ts';
import type { AgentStatus } from '../../workflow/events.ts';
import { notify } from '../loop/notify.ts';
import type { PlannerContext } from './context.ts';

const TICK_MS = 200;
// What the person sent just before they detached needs this long to show as a new turn.
const DETACH_MS = 1500;
const SETTLE_MS = 3000;

type Ending = Extract<AgentStatus, { kind: 'reported' | 'silent' | 'stuck' | 'limited' }> | { kind: 'forgot' };

/** Waits for the end of the planner's turn, and tells the person of any dialog meanwhile. */
export async function watchPlanner(
  job: PlannerContext,
  attempt: Attempt,
): Promise<{ ending: Ending; session: string | null }> {
  const { session, order, abort } = job;
  const clock = new TurnWatch(attempt, { idleLimitMs: order.idleMs, isHeadless: false, prompted: true });
  let sinceHoldMs = Number.POSITIVE_INFINITY;
  for (; ; await sleep(TICK_MS, null, { signal: abort })) {
    const found = await session.pane();
    const pane = found?.attempt === attempt.name ? found : null;
    const { exitCode } = attempt;
    const isAlive = pane !== null && !pane.isDead && exitCode === null;
    const screen = isAlive ? await session.screen(pane) : '';
    const isHeld = isAlive && pane.isAttached && pane.wasTypedIn;
    const turn = clock.look({ screen, size: pane?.size, isHeld });
    const { state } = turn;
    if (isAlive && state.kind === 'ready') await pastePrompt(attempt, session, pane);
    const asking = isAlive && state.kind === 'dialog' ? state.what : null;
    tellOfDialog(job, asking);
    sinceHoldMs = isHeld ? 0 : sinceHoldMs + clock.elapsedMs;
    if (sinceHoldMs < DETACH_MS) continue;

    const end = (ending: Ending) => ({ ending, session: turn.session ?? job.progress.session });
    if (isAlive && state.kind !== 'ended' && state.kind !== 'failed') {
      // The screen behind a dialog may go on changing.
      const waitedMs = asking ? Math.min(clock.stateMs, sinceHoldMs) : clock.idleMs;
      if (waitedMs < order.idleMs) continue;
      const limit = duration(order.idleMs);
      return end(
        stuck(asking ? `${asking}, and got no answer in ${limit}` : `has shown no activity for ${limit}`, screen),
      );
    }
    const report = readReport(attempt.reportPath, 'planner');
    if (report?.report) return end({ kind: 'reported', report: report.report });
    if (state.kind === 'failed' && (isAlive || state.cause)) return end(failed(state, screen));
    if (isAlive || exitCode === 0) return end({ kind: 'silent', problem: report?.problem ?? null });
    if (!pane && exitCode === null) return end(stuck('lost its tmux session', ''));
    if (job.progress.session && !turn.session) return end({ kind: 'forgot' });
    // tmux may not have read the last of its output until the pane is dead.
    if (!pane || pane.isDead || clock.stillMs > SETTLE_MS) {
      return end(stuck(howItDied(exitCode), pane ? await session.scrollback(pane) : ''));
    }
  }
}

function tellOfDialog(job: PlannerContext, asking: string | null): void {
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
