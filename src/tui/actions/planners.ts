import { resolve } from 'node:path';
import { isPlanning, type PlannerView } from '../../client/views/index.ts';
import type { App } from '../app.ts';
import type { Offer } from '../offer.ts';
import { attachPlanner } from './attach.ts';
import { openQuestion } from './questions.ts';
import { showPlan } from './tasks.ts';

/** What Enter does on a planner's row. */
export function enterPlanner(app: App, planner: PlannerView): Offer {
  const { question, state, plan } = planner;
  if (question) return { act: () => openQuestion(app, question) };
  if (state === 'written')
    return { act: () => app.holdKeys(() => showPlan(app, resolve(app.view.repo, plan))), hint: 'show the plan' };
  return isPlanning(planner) ? { act: () => attachPlanner(app, planner), hint: 'attach' } : hasEnded(planner);
}

export function stopPlanner(app: App, planner: PlannerView): Offer {
  if (!isPlanning(planner)) return hasEnded(planner);
  const stop = async () => {
    await app.client.stopPlanner(planner.id);
    app.say('The planner is stopping.');
  };
  const text = `It does not finish ${planner.plan}. Any draft is kept.`;
  return { act: () => app.confirm('Stop the planner', text, 'stop', stop), hint: 'stop' };
}

function hasEnded({ id }: PlannerView): Offer {
  return { why: `The planner has ended. klique plan follow ${id} shows its result.` };
}
