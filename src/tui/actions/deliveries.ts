import type { DeliveryView } from '../../client/views/index.ts';
import type { App } from '../app.ts';
import { openQuestion, openStartQuestion } from './questions.ts';

export function fix(app: App, plan: string, { id, label, pr_state: state }: DeliveryView): void {
  const note = app.draft(`fix ${plan} ${id}`);
  app.form({
    title: `Fix ${label}`,
    text: `Your note becomes one more task on its branch.${state === 'open' ? ' With none, you are shown its failed CI and unresolved comments.' : ''}`,
    fields: [note],
    required: state === 'open' ? [] : [note],
    verb: 'fix',
    async submit() {
      const text = note.value || null;
      await app.act({ kind: 'fix', plan, pr: id, text });
      const question = app
        .latest({ path: plan })
        ?.questions.find(({ kind, delivery }) => kind === 'fix' && delivery === id);
      // The question opens once the form has closed.
      if (question) setImmediate(() => app.dialog || app.attempt(() => openQuestion(app, question)));
      else if (text) app.say(`Your note is a task of ${label} now.`);
      else {
        const [gap] = await app.client.ciGaps(plan, id);
        app.say(gap ? `Nothing to fix so far. ${gap}` : `${label} has no failed CI and no unresolved comment.`);
      }
    },
  });
}

export function sync(app: App, plan: string): void {
  const confirmed = async () => app.say((await app.act({ kind: 'sync', plan })) ?? 'Looking for merges…');
  const text = 'Branches that stood on a merged one are restacked, checked, pushed and retargeted.';
  app.confirm('Sync the pull requests', text, 'sync', confirmed);
}

/** The start question says all that a watch may do. */
export async function watch(app: App, plan: string): Promise<void> {
  await app.act({ kind: 'watch', plan, yes: false });
  if (!openStartQuestion(app, { path: plan })) app.say('Watching the pull requests. X ends that.');
}
