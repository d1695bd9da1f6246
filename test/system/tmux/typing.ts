import { existsSync } from 'node:fs';
import { TmuxServer } from '../../../src/system/tmux/server.ts';
import { Session } from '../../../src/system/tmux/session.ts';

/** A person who is attached to a pane whose program keeps each byte that it gets, and asks for bracketed pastes. */
export async function attachedToRecorder(box) {
  box.home.create();
  const server = new TmuxServer(box.home.tmuxSocket, box.env);
  await server.start(box.home.path('tmux.conf'));
  const session = new Session(server, 'one');
  box.program('recorder', `stty raw -echo; printf '\\033[?2004hrecording'; exec cat > "$BOX/typed"`);
  await session.spawn(['sh', '-c', 'recorder'], 'first', 'A title');
  const terminal = box.terminal(`TMUX= tmux -S ${box.home.tmuxSocket} attach`);
  await terminal.sees('recording');
  const typed = () => (existsSync(`${box.root}/typed`) ? box.read('../typed') : '');
  return { session, terminal, typed };
}
