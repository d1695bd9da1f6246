import { type Move, NO_PLAN_FOUND, type TaskView } from '../../client/views/index.ts';
import { count } from '../../text/words.ts';
import type { App } from '../app.ts';
import { openQuestion, sayEffect } from './questions.ts';

/** Runs one task, the whole plan, or whichever it was before. The start question opens at once, since the person has just asked for it. */
export async function run(app: App, scope: TaskView | 'whole' | 'as before'): Promise<void> {
  const only = typeof scope === 'string' ? null : scope.address;
  const flags = { program: app.options.program || undefined };
  app.say('Starting…');
  const whole = scope === 'whole';
  const said = await app.act({ kind: 'run', plan: shownPath(app), flags, only, whole, fresh: false });
  const start = app.view.questions.find(({ kind, plan }) => kind === 'start' && plan === app.view.plan?.name);
  app.message = null;
  if (start && !app.dialog && !app.searchField) await openQuestion(app, start);
  else app.say(only ? `Running only task ${only}. R runs the whole plan.` : (said ?? 'The plan is running.'));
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
export async function advance(app: App, { address, advance: expected }: TaskView): Promise<void> {
  await app.act({ kind: 'move', plan: shownPath(app), address, move: 'advance', text: null, expected });
  sayEffect(app, `Task ${address}: ${MOVED[expected ?? 'run checks']}`);
}

export async function move(app: App, { address }: TaskView, how: Move & keyof typeof MOVED, note = ''): Promise<void> {
  await app.act({ kind: 'move', plan: shownPath(app), address, move: how, text: note || null });
  sayEffect(app, `Task ${address}: ${MOVED[how]}`);
}

export function sendBack(app: App, task: TaskView): void {
  const note = app.draft(`back ${shownPath(app)} ${task.key}`);
  app.form({
    title: `Send task ${task.address} back`,
    text: 'Your note goes to the implementer and to the reviewers.',
    fields: [note],
    verb: 'send back',
    submit: () => move(app, task, 'back', note.value),
  });
}

export function killTask(app: App, task: TaskView): void {
  const plan = shownPath(app);
  const backToPlanned = async () => {
    // Otherwise the run would begin the task again at once.
    if (app.view.plan?.mode === 'running') await app.act({ kind: 'pause', plan });
    await move(app, task, 'reset');
  };
  const markDone = () => move(app, task, 'done');
  const skip = () => move(app, task, 'skip');
  app.choose({
    title: `Kill the instance of task ${task.address}`,
    text: 'What should become of the task?',
    choices: [
      { key: 'p', label: 'back to planned', detail: 'save its work, take it out, and pause', pick: backToPlanned },
      { key: 'd', label: 'mark it done', detail: 'commit its work as it is, as an override', pick: markDone },
      { key: 's', label: 'skip it', detail: 'save its work, take it out, and go on', pick: skip },
    ],
  });
}

export async function pause(app: App): Promise<void> {
  app.say((await app.act({ kind: 'pause', plan: shownPath(app) })) ?? 'Paused.');
}

export function stop(app: App): void {
  const plan = shownPath(app);
  const confirmed = async () => app.say((await app.act({ kind: 'stop', plan })) ?? 'Stopped.');
  if (app.view.plan?.watch?.resume_with === 'watch')
    app.confirm(
      'Stop the watch',
      'Any fix under way ends now, and its work is kept. w watches again.',
      'stop',
      confirmed,
    );
  else app.confirm('Stop the run', 'Its agent ends now. The work is kept, and R goes on from it.', 'stop', confirmed);
}

export async function switchPlan(app: App): Promise<void> {
  const plans = await app.client.planChoices();
  if (plans.length === 0) return app.say(NO_PLAN_FOUND);
  const shown = plans.findIndex(({ path }) => path === app.view.plan?.path);
  app.choose({
    title: 'Switch plan',
    initial: Math.max(0, shown),
    choices: plans.map(({ path, name, tasks, mode }) => ({
      label: name,
      detail: [count(tasks, 'task'), mode].filter(Boolean).join(', '),
      pick: () => app.holdKeys(() => app.refresh(path)),
    })),
  });
}

function shownPath(app: App): string {
  return app.view.plan?.path ?? '';
}
