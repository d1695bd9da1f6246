import type { PlannerView } from '../../client/views/index.ts';
import type { App } from '../app.ts';
import type { Selection } from '../selection.ts';

export async function attach(app: App, { client, ref }: Selection): Promise<void> {
  app.say('Attaching…');
  // An agent that is only starting would lose the keys, or take them for the answer to a dialog.
  await app.holdKeys(() => client.prepareAttach(ref), { isDropped: true });
  app.message = null;
  await app.handOverTerminal(async () => {
    await client.attach(ref);
    eraseDetached(app);
  });
}

export function attachPlanner(app: App, { id }: PlannerView): Promise<void> {
  return app.handOverTerminal(async () => {
    if (await app.client.attachPlanner(id)) eraseDetached(app);
    else app.say('The planner has no agent now.');
  });
}

/** Each of tmux's "[detached]" lines would otherwise be left in the person's shell. */
function eraseDetached(app: App): void {
  app.tui.terminal.write('\x1b[A\x1b[2K');
}
