import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { plannerBrief } from '../../briefs/planner.ts';
import { PLANS_FOLDER } from '../../project/plans/discovery.ts';
import { planPathOf } from '../../store/drafts.ts';
import type { Start } from '../../supervise/agent.ts';
import type { Attempt } from '../../supervise/attempt.ts';
import { type Status, stuck } from '../../supervise/status.ts';
import { Watch } from '../../supervise/watch.ts';
import { sleepUntil } from '../../system/wait.ts';
import { duration } from '../../text/words.ts';
import { findContributing } from '../steps/agent/contributing.ts';
import type { PlannerContext } from './context.ts';
import { notifyPerson } from './question.ts';

type Ending = Exclude<Status, { kind: 'working' | 'dialog' }>;

/** Starts the current attempt, or adopts it if an earlier engine did, and ends it when its turn is over. */
export async function runPlanner(planner: PlannerContext): Promise<{ ending: Ending; session: string | null }> {
  const { agent, progress, worktree } = planner;
  const attempt = agent.attempt(`attempt-${progress.attempt}`);
  if (!attempt.hasStarted) {
    if (progress.outage) await sleepUntil(progress.outage.untilMs, worktree.abort);
    await agent.start(attempt, `planner of ${planner.order.feature}`, () => describeStart(planner, attempt));
    if (progress.attempt === 1) planner.save({}, 'The planner has started. To watch it: klique attach planner');
  }
  const result = await waitForEnding(planner, attempt);
  await agent.stop();
  return result;
}

/** The `--from` document as it was when the person named it. It need not be committed, nor in the repository. */
export function sourceCopyOf({ folder }: PlannerContext, name: string): string {
  return folder.path('source', basename(name));
}

function describeStart(planner: PlannerContext, { reportPath }: Attempt): Start {
  const { folder, order, progress } = planner;
  const source = order.source && { ...order.source, copy: sourceCopyOf(planner, order.source.name) };
  if (source) {
    mkdirSync(folder.path('source'), { recursive: true });
    writeFileSync(source.copy, source.text);
  }
  const { revision } = order;
  const plan = revision?.copy ?? planPathOf(order.feature);
  const ofTasks = revision?.others.flatMap(({ name, text }) => (text === null ? [] : dirname(name))) ?? [];
  const writable = revision ? [...new Set([dirname(plan), ...ofTasks])] : [PLANS_FOLDER];
  const places = { worktree: planner.worktree.path, plan, bin: folder.home.bin, reportPath };
  const contributing = findContributing(places.worktree);
  return {
    program: order.agent,
    brief: plannerBrief({
      ...order,
      ...places,
      source,
      contributing,
      feedback: progress.feedback,
      answers: progress.answers,
    }),
    resume: progress.session,
    readable: [folder.path()],
    writable: writable.map((one) => join(places.worktree, one)),
    variables: { KLIQUE_ROLE: 'planner' },
  };
}

/** The person is told of a dialog, and has until the idle limit to answer it. */
async function waitForEnding(planner: PlannerContext, attempt: Attempt) {
  const { idleMs: idleLimitMs } = planner.order;
  const { session: resumed } = planner.progress;
  const watch = new Watch(planner.agent.host, attempt, {
    role: 'planner',
    idleLimitMs,
    isResumed: resumed !== null,
    prompted: true,
  });
  let sinceHoldMs = Number.POSITIVE_INFINITY;
  for await (const { status, turn, output, ...seen } of watch.looks(planner.worktree.abort)) {
    const isHeld = seen.isHeld && seen.isAlive;
    const end = (ending: Ending) => ({ ending, session: turn.session ?? resumed });
    tellOfDialog(planner, status.kind === 'dialog' ? status.what : null);
    sinceHoldMs = isHeld ? 0 : sinceHoldMs + watch.clock.elapsedMs;
    if (isHeld || status.kind === 'working') continue;
    if (status.kind !== 'dialog') return end(status);
    if (Math.min(watch.clock.stateMs, sinceHoldMs) >= idleLimitMs)
      return end(stuck(`${status.what}, and got no answer in ${duration(idleLimitMs)}`, output));
  }
  throw planner.worktree.abort.reason;
}

function tellOfDialog(planner: PlannerContext, asking: string | null): void {
  if (asking === planner.progress.asking) return;
  const message = asking ? `The planner ${asking}. Answer it with: klique attach planner` : 'The planner goes on.';
  planner.save({ asking }, message);
  const variables = { KLIQUE_QUESTION_KIND: 'attention', KLIQUE_QUESTION_TEXT: message };
  if (asking) notifyPerson(planner, { event: 'question', text: message, variables });
}
