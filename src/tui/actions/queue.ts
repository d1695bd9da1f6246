import type { PlanView } from '../../client/views/index.ts';
import type { App } from '../app.ts';
import { NO_PLAN, NOTHING_TO_RUN, type Offer } from '../offer.ts';
import { hasNothingToRun, shortPlanName } from '../rows.ts';
import { openStartQuestion } from './questions.ts';

/** Adds the selected plan to the queue, or takes it off. */
export function queueOrUnqueue(app: App): Offer {
  const { plan } = app.list;
  if (!plan) return NO_PLAN;
  if (plan.isInQueue) return { act: () => takeOffQueue(app, plan), hint: app.list.isInPlan ? 'unqueue' : undefined };
  if (plan.mode === 'running') return { why: 'The plan is running already.' };
  return hasNothingToRun(plan) ? NOTHING_TO_RUN : { act: () => addToQueue(app, plan) };
}

async function addToQueue(app: App, plan: PlanView): Promise<void> {
  const flags = { program: app.options.program || undefined };
  const queue = { stack_on: null };
  const said = await app.act({ kind: 'run', plan: plan.path, flags, only: null, whole: true, fresh: false, queue });
  if (!openStartQuestion(app, plan)) app.say(said ?? 'The plan is queued.');
}

export function takeOffQueue(app: App, plan: PlanView): void {
  const text = 'It will not start. Any work that it has is kept, and Q adds it again.';
  app.confirm(`Take ${shortPlanName(plan)} off the queue`, text, 'take it off', async () => {
    await app.client.removeFromQueue([plan.path]).finally(() => app.refresh());
    app.say(`${plan.name} is off the queue.`);
  });
}
