import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { plannerBrief } from '../../briefs/planner.ts';
import { PLANS_FOLDER } from '../../project/plans/discovery.ts';
import { planPathOf } from '../../store/drafts.ts';
import type { Start } from '../../supervise/agent.ts';
import type { Attempt } from '../../supervise/attempt.ts';
import { type Status, stuck } from '../../supervise/status.ts';
import { Watch } from '../../supervise/watch.ts';
import { sleepUntil } from '../../system/sleep-until.ts';
import { duration } from '../../text/words.ts';
import { notify } from '../loop/notify.ts';
import type { PlannerContext } from './context.ts';

type Ending = Exclude<Status, { kind: 'working' | 'dialog' }>;

/** Starts the current attempt, or adopts it if an earlier engine did, and ends it when its turn is over. */
export async function runPlanner(job: PlannerContext): Promise<{ ending: Ending; session: string | null }> {
  const { agent, progress, worktree } = job;
  const attempt = agent.attempt(`attempt-${progress.attempt}`);
  if (!attempt.hasStarted) {
    if (progress.outage) await sleepUntil(progress.outage.untilMs, worktree.abort);
    await agent.start(attempt, () => describeStart(job, attempt));
    if (progress.attempt === 1) job.save({}, 'The planner is at work. To watch it: klique attach planner');
  }
  const result = await waitForEnding(job, attempt);
  await agent.stop();
  return result;
}

/** The `--from` document as it was when the person named it. It need not be committed, nor in the repository. */
export function sourceCopyOf({ folder }: PlannerContext, name: string): string {
  return folder.path('source', basename(name));
}

function describeStart(job: PlannerContext, { reportPath }: Attempt): Start {
  const { folder, order, progress } = job;
  const source = order.source && { ...order.source, copy: sourceCopyOf(job, order.source.name) };
  if (source) {
    mkdirSync(folder.path('source'), { recursive: true });
    writeFileSync(source.copy, source.text);
  }
  const places = { worktree: job.worktree.path, plan: planPathOf(order.feature), bin: folder.home.bin, reportPath };
  return {
    program: order.agent,
    title: `planner of ${order.feature}`,
    brief: plannerBrief({ ...order, ...places, source, feedback: progress.feedback }),
    resume: progress.session,
    readable: [folder.path()],
    writable: [join(places.worktree, PLANS_FOLDER)],
    variables: { KLIQUE_ROLE: 'planner' },
  };
}

/** The person is told of a dialog, and has until the idle limit to answer it. */
async function waitForEnding(job: PlannerContext, attempt: Attempt) {
  const { idleMs: idleLimitMs } = job.order;
  const { session: resumed } = job.progress;
  const watch = new Watch(job.agent.host, attempt, {
    role: 'planner',
    idleLimitMs,
    isResumed: resumed !== null,
    prompted: true,
  });
  let sinceHoldMs = Number.POSITIVE_INFINITY;
  for await (const { status, turn, output, ...seen } of watch.looks(job.worktree.abort)) {
    const isHeld = seen.isHeld && seen.isAlive;
    const end = (ending: Ending) => ({ ending, session: turn.session ?? resumed });
    tellOfDialog(job, status.kind === 'dialog' ? status.what : null);
    sinceHoldMs = isHeld ? 0 : sinceHoldMs + watch.clock.elapsedMs;
    if (isHeld || status.kind === 'working') continue;
    if (status.kind !== 'dialog') return end(status);
    if (Math.min(watch.clock.stateMs, sinceHoldMs) >= idleLimitMs)
      return end(stuck(`${status.what}, and got no answer in ${duration(idleLimitMs)}`, output));
  }
  throw job.worktree.abort.reason;
}

function tellOfDialog(job: PlannerContext, asking: string | null): void {
  if (asking === job.progress.asking) return;
  const message = asking ? `The planner ${asking}. Answer it with: klique attach planner` : 'The planner goes on.';
  job.save({ asking }, message);
  const { repo, feature } = job.order;
  const variables = {
    KLIQUE_QUESTION_KIND: 'attention',
    KLIQUE_QUESTION_TEXT: message,
    KLIQUE_PLAN: planPathOf(feature),
  };
  if (asking) notify({ ...job.order.notify, repo, message, variables }, job.worktree.env);
}
