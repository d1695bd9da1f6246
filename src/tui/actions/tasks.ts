import {
  type Move,
  NO_PLAN_FOUND,
  nameWithin,
  type PlanView,
  shortNameOf,
  type TaskView,
} from '../../client/views/index.ts';
import { count } from '../../text/words.ts';
import type { App } from '../app.ts';
import { shortPlanName } from '../rows.ts';
import type { TaskSelection } from '../selection.ts';
import { openStartQuestion, sayEffect } from './questions.ts';

/** Runs one task, the whole plan, or whichever it was before. */
export async function run(app: App, plan: PlanView, scope: TaskView | 'whole' | 'as before'): Promise<void> {
  const only = typeof scope === 'string' ? null : scope.address;
  const flags = { program: app.options.program || undefined };
  app.say('Starting…');
  const whole = scope === 'whole';
  const said = await app.act({ kind: 'run', plan: plan.path, flags, only, whole, fresh: false });
  app.message = null;
  if (!openStartQuestion(app, plan))
    app.say(only ? `Running only task ${only}. R runs the whole plan.` : (said ?? 'The plan is running.'));
}

const MOVED = {
  'run checks': 'its agent is ended, and the checks come next',
  'waive review': 'that review is waived, which its commit will say',
  commit: 'approved',
  reset: 'back to planned; any work is saved for klique recover',
  skip: 'skipped; its work is saved for klique recover',
  done: 'marked done, as an override',
  back: 'back to the implementer',
};

/** The engine refuses if the task has moved on since the footer said what the key does. */
export async function advance(app: App, { plan, task }: TaskSelection): Promise<void> {
  const { address, advance: expected } = task;
  await app.act({ kind: 'move', plan: plan.path, address, move: 'advance', text: null, expected });
  // A final review has no commit.
  const effect =
    task.extra === 'final_review' && expected === 'waive review' ? 'waived' : MOVED[expected ?? 'run checks'];
  sayEffect(app, plan, `${shortNameOf(task)}: ${effect}`);
}

export async function move(
  app: App,
  { plan, task }: TaskSelection,
  how: Move & keyof typeof MOVED,
  note = '',
): Promise<void> {
  await app.act({ kind: 'move', plan: plan.path, address: task.address, move: how, text: note || null });
  sayEffect(app, plan, `${shortNameOf(task)}: ${MOVED[how]}`);
}

export function sendBack(app: App, selection: TaskSelection): void {
  const { plan, task } = selection;
  const note = app.draft(`back ${plan.path} ${task.key}`);
  app.form({
    title: `Send ${nameWithin(task)} back`,
    text: 'Your note goes to the implementer and to the reviewers.',
    fields: [note],
    verb: 'send back',
    submit: () => move(app, selection, 'back', note.value),
  });
}

export function killTask(app: App, selection: TaskSelection): void {
  const { plan, task } = selection;
  const backToPlanned = async () => {
    // Otherwise the run would begin the task again at once.
    if (app.latest(plan)?.mode === 'running') await app.act({ kind: 'pause', plan: plan.path });
    await move(app, selection, 'reset');
  };
  const markDone = () => move(app, selection, 'done');
  const skip = () => move(app, selection, 'skip');
  app.choose({
    title: `Kill the instance of ${nameWithin(task)}`,
    text: 'What should become of the task?',
    choices: [
      { key: 'p', label: 'back to planned', detail: 'save its work, take it out, and pause', pick: backToPlanned },
      { key: 'd', label: 'mark it done', detail: 'commit its work as it is, as an override', pick: markDone },
      { key: 's', label: 'skip it', detail: 'save its work, take it out, and go on', pick: skip },
    ],
  });
}

export async function pause(app: App, plan: PlanView): Promise<void> {
  app.say((await app.act({ kind: 'pause', plan: plan.path })) ?? 'Paused.');
}

export function stop(app: App, plan: PlanView): void {
  const which = app.list.hasSeveralPlans ? ` of ${shortPlanName(plan)}` : '';
  const confirmed = async () => app.say((await app.act({ kind: 'stop', plan: plan.path })) ?? 'Stopped.');
  if (plan.review)
    app.confirm(`Stop the review of ${plan.review.name}`, 'It ends now, without a pass.', 'stop', confirmed);
  else if (plan.watch?.resume_with === 'watch')
    app.confirm(
      `Stop the watch${which}`,
      'Any fix under way ends now, and its work is kept. w watches again.',
      'stop',
      confirmed,
    );
  else
    app.confirm(
      `Stop the run${which}`,
      'Its agent ends now. The work is kept, and R goes on from it.',
      'stop',
      confirmed,
    );
}

export async function switchPlan(app: App): Promise<void> {
  const plans = await app.client.planChoices();
  if (plans.length === 0) return app.say(NO_PLAN_FOUND);
  const shown = plans.findIndex(({ path }) => path === app.list.plan?.path);
  app.choose({
    title: 'Switch plan',
    initial: Math.max(0, shown),
    choices: plans.map(({ path, name, tasks, mode }) => ({
      label: name,
      detail: [count(tasks, 'task'), mode].filter(Boolean).join(', '),
      pick: () => app.holdKeys(() => showPlan(app, path)),
    })),
  });
}

export async function showPlan(app: App, path: string): Promise<void> {
  await app.refresh(path);
  app.list.goTo(app.latest({ path }));
}
