import { expect, inject, test } from 'vitest';
import { testBox } from '../../support/box.ts';
import { listening, make } from '../../support/instances.ts';
import { attachedToRecorder } from './typing.ts';

test('where the mouse is on by default, as since tmux 3.8, a turn of the wheel is not typing', async () => {
  const box = testBox();
  box.write('../defaults.conf', 'set -g mouse on\n');
  box.program('tmux', `exec '${inject('tools')}/tmux' -f "$BOX/defaults.conf" "$@"`);
  const { session, terminal } = await attachedToRecorder(box);
  terminal.tmux('send-keys', '-t', terminal.target, '-l', '\x1b[<64;5;5M');
  terminal.press('C-q');
  await terminal.sees('[exit 0]');
  expect(await session.pane()).toMatchObject({ wasVisited: true, wasTypedIn: false });
});

test("in VS Code's terminal, which keeps Ctrl-Q for itself, Ctrl-] detaches too", async () => {
  const box = listening();
  await make(box, 'work');
  const inCode = box.terminal('TERM_PROGRAM=vscode klique attach work');
  await inCode.sees('Ctrl-] or Ctrl-Q detaches');
  inCode.press('C-]');
  await inCode.sees('[exit 0]');

  await box.terminal('klique attach work').sees(/ {2}Ctrl-Q detaches/);
  expect(box.tmux('list-keys', '-T', 'root')).not.toContain('C-]');
});
