import { prepareToAttach } from '../../client/views/panes.ts';
import type { Subject } from '../../client/views/subject.ts';
import type { App } from '../app.ts';

export async function attach(app: App, subject: Subject): Promise<void> {
  app.say('Attaching…');
  // An agent that is only starting would lose them, or take them for the answer to a dialog.
  const enter = await app.holdKeys(() => prepareToAttach(subject), { isDropped: true });
  app.message = null;
  await app.lendTerminal(async () => {
    await enter();
    // Each of tmux's "[detached]" lines would otherwise be left in the person's shell.
    app.tui.terminal.write('\x1b[A\x1b[2K');
  });
}
