import type { App } from '../app.ts';
import { openStartQuestion } from './questions.ts';

/** As `klique do`: one task from a sentence. Its start question follows. */
export function doTask(app: App): void {
  const words = app.draft('do');
  app.form({
    title: 'Do one task',
    text: "Say what to do, or give an issue's number. It is checked, reviewed and committed on a branch of its own. You are shown what will run first.",
    fields: [words],
    required: [words],
    verb: 'go on',
    async submit() {
      const { client, options } = app;
      const { plan, name, isNew } = await client.prepareDo({ text: words.value }, {});
      const flags = { program: options.program || undefined };
      await app
        .act({ kind: 'run', plan, flags, only: null, whole: true, fresh: false })
        .finally(() => client.dropUnusedPlan(plan));
      app.list.goTo(app.latest({ path: plan }));
      if (!isNew) app.say(`You have asked for this before, and ${name} goes on.`);
      // The question opens once the form has closed.
      setImmediate(() => openStartQuestion(app, { path: plan }));
    },
  });
}
