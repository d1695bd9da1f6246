import { expect, test } from 'vitest';
import { TmuxServer } from '../../../src/system/tmux/server.ts';
import { Session } from '../../../src/system/tmux/session.ts';
import { testBox } from '../../support/box.ts';

test('a pane remembers that somebody attached, until its next attempt', async () => {
  const box = testBox();
  box.home.create();
  const server = new TmuxServer(box.home.tmuxSocket, box.env);
  await server.start(box.home.path('tmux.conf'));
  const session = new Session(server, 'one');
  await session.spawn(['sh', '-c', 'cat'], 'first', 'A title');
  expect(await session.pane()).toMatchObject({ attempt: 'first', wasVisited: false });

  const terminal = box.terminal(`TMUX= tmux -S ${box.home.tmuxSocket} attach`);
  await terminal.sees('A title');
  terminal.press('C-q');
  await terminal.sees('[exit 0]');
  expect(await session.pane()).toMatchObject({ isAttached: false, wasTypedIn: false, wasVisited: true });

  await session.spawn(['sh', '-c', 'cat'], 'second', 'A title');
  expect(await session.pane()).toMatchObject({ attempt: 'second', wasVisited: false });
});

test("a session that has only the person's panes is replaced", async () => {
  const box = testBox();
  box.home.create();
  const server = new TmuxServer(box.home.tmuxSocket, box.env);
  await server.start(box.home.path('tmux.conf'));
  await server.run(['new-session', '-d', '-s', 'one', 'cat']);
  const session = new Session(server, 'one');
  await session.spawn(['sh', '-c', 'cat'], 'first', 'A title');
  expect(await server.run(['list-panes', '-s', '-t', '=one:', '-F', '#{@attempt} #{pane_start_command}'])).toBe(
    'first sh -c cat\n',
  );
});
