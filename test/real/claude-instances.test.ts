import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BRANCH } from '../support/box.ts';
import { becomes, make, paneOf } from '../support/instances.ts';
import { answered, shows } from './support/chat.ts';
import { claudeBox, trust } from './support/claude-box.ts';
import { attach, detach } from './support/cli-box.ts';

const ASK = { permissions: { defaultMode: 'default' } };
const SMALL = ['-x', '38', '-y', '20'];
const chat = async () => {};

test('an instance takes its first prompt once, takes sent text as text, and keeps its conversation over a pause', async () => {
  const { box, model } = await claudeBox({ script: { chat } });
  const first = '!touch first-ran\nand a second line';
  const instance = await make(box, 'talk', '--prompt', first);
  await answered(box, instance, 1);
  expect(model.turn('chat 0 1').prompt).toContain(first);

  await box.expectExit(0, 'send', 'talk', 'one\ntwo\n\nthree');
  await answered(box, instance, 2);
  expect(model.turn('chat 0 2').prompt).toMatch(/one\ntwo\n\nthree/);
  await box.expectExit(0, 'send', 'talk', '!touch sent-ran');
  await answered(box, instance, 3);
  expect(model.turn('chat 0 3').prompt).toBe('My message: !touch sent-ran');
  expect(box.git('-C', instance.worktree, 'status', '--porcelain')).toBe('');

  // The second pause comes before Claude Code has loaded the conversation.
  for (const action of ['pause', 'resume', 'pause', 'resume']) await box.expectExit(0, 'instance', action, 'talk');
  expect((await box.expectExit(0, 'send', 'talk', 'still there?')).stdout).toBe('Sent to "talk".\n');
  await answered(box, instance, 4);
  expect(model.calls()).toHaveLength(4);
  expect(model.turn('chat 0 4').prompts).toEqual([...model.turn('chat 0 3').prompts, 'still there?']);
});

test('--autoyes approves a command, and leaves a question to the person', async () => {
  const { box, model } = await claudeBox({
    settings: ASK,
    script: {
      chat: async (turn) => {
        await turn.run('touch approved');
        await turn.ask('Which colour?', 'Red', 'Green');
      },
    },
  });
  const instance = await make(box, 'bold', '--autoyes', '--prompt', 'go');
  await becomes(box, 'bold', { status: 'needs you', detail: 'has a question for you' });
  expect(existsSync(join(instance.worktree, 'approved'))).toBe(true);
  expect(model.turn('chat 0 1').results).toHaveLength(1);

  box.tmux('send-keys', '-t', paneOf(instance), '2');
  await answered(box, instance, 1);
  expect(model.turn('chat 0 1').results[1].text).toContain('Green');
});

test('in a pane of 38 by 20, trust, permission, work, a question, Esc and the end of a turn are all told apart', async () => {
  const { box, model } = await claudeBox({
    settings: ASK,
    trusted: false,
    script: {
      'chat 0 1': async (turn) => {
        await turn.run('slow');
        await turn.act({ kind: 'write', path: join(instance.worktree, 'long.txt'), content: 'line\n'.repeat(60) });
        await turn.ask('Which colour?', 'Red', 'Green');
      },
      chat,
    },
  });
  box.program('slow', 'mark busy; await go');
  const instance = await make(box, 'small', '--prompt', 'the first prompt');
  const pane = paneOf(instance);
  const press = (key) => box.tmux('send-keys', '-t', pane, key);
  // A pause at the trust dialog must not use up the first prompt.
  await shows(box, pane, 'No, exit');
  for (const action of ['pause', 'resume']) await box.expectExit(0, 'instance', action, 'small');
  box.tmux('resize-window', '-t', pane, ...SMALL);
  await shows(box, pane, 'No, exit');
  await becomes(box, 'small', { status: 'needs you', detail: 'asks whether to trust this repository' });
  await trust(() => box.tmux('capture-pane', '-p', '-t', pane), press);

  await becomes(box, 'small', { status: 'needs you', detail: 'asks for permission to use Bash: slow' });
  expect(model.turn('chat 0 1').prompt).toBe('the first prompt');
  expect((await box.expectExit(1, 'send', 'small', 'hello')).stderr).toContain('asks for permission');
  press('Enter');
  await box.marked('busy');
  await becomes(box, 'small', { status: 'running' });
  await box.expectExit(0, 'send', 'small', 'while you work');
  box.mark('go');
  expect((await becomes(box, 'small', { status: 'needs you' })).detail).toContain('to use Write');
  press('Enter');
  await becomes(box, 'small', { status: 'needs you', detail: 'has a question for you' });
  press('Escape');
  await becomes(box, 'small', { status: 'ready' });
  await box.expectExit(0, 'send', 'small', 'go on');
  await answered(box, instance, 2);
});

test('in a pane of 38 by 20, a task still sees a refused permission and the end of a turn', async () => {
  const { box, model } = await claudeBox({
    config: { reviews: [] },
    settings: { permissions: { defaultMode: 'acceptEdits', allow: ['Bash(slow)'] } },
    script: {
      'implementer 1 1': async (turn) => {
        await turn.run('slow');
        await turn.run('node -e 0');
      },
    },
  });
  box.program('slow', 'mark busy; await go');
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('busy');
  box.tmux('resize-window', ...SMALL);
  box.mark('go');
  expect((await box.question()).text).toContain('permission to use Bash: node -e 0');
  box.tmux('send-keys', 'Escape');
  await box.until('the reminder', () => model.turn('implementer 1 2'));
  await box.expectExit(0, 'run');
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
});

test('a visit resumes the conversation with no prompt, and starts a new one when that is gone', async () => {
  const { box, model } = await claudeBox({
    config: { reviews: ['spec'] },
    script: { 'implementer 1 2': (turn) => turn.write('extra.txt', 'extra\n'), 'implementer 1 3': chat },
  });
  await box.question();
  await box.answer('yes');
  const gate = await box.question();
  await detach(await attach(box, 'End of implementer 1 1.'));
  expect(await box.question()).toEqual(gate);
  expect(model.calls()).toEqual(['implementer 1 1', 'spec-reviewer 1 1']);

  const terminal = await attach(box, 'End of implementer 1 1.');
  terminal.type('add an extra file');
  await terminal.sees('End of implementer 1 2.');
  await detach(terminal);
  const second = await box.question();
  expect(second.text).toContain('extra.txt');
  expect(model.turn('implementer 1 2').prompts).toEqual([model.turn('implementer 1 1').prompt, 'add an extra file']);
  expect(model.turn('spec-reviewer 1 2').prompt).toContain('> add an extra file');

  rmSync(join(box.root, 'home/.claude/projects'), { recursive: true });
  await detach(await attach(box, 'End of implementer 1 3.'));
  expect(model.turn('implementer 1 3').prompt).toContain('the person has come to talk with you');
  expect(await box.question()).toEqual(second);
});
