import type { App } from '../app.ts';
import type { Selection } from '../selection.ts';

export async function attach(app: App, { client, ref }: Selection): Promise<void> {
  app.say('Attaching…');
  // An agent that is only starting would lose the keys, or take them for the answer to a dialog.
  await app.holdKeys(() => client.prepareAttach(ref), { isDropped: true });
  app.message = null;
  await app.handOverTerminal(async () => {
    await client.attach(ref);
    // Each of tmux's "[detached]" lines would otherwise be left in the person's shell.
    app.tui.terminal.write('\x1b[A\x1b[2K');
  });
}
