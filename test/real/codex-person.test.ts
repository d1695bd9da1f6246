import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { codex as adapter } from '../../src/agents/codex/codex.ts';
import { becomes, make, paneOf } from '../support/instances.ts';
import codex, { ASKING } from './clis/codex.ts';
import { answered, conversation, interruption } from './support/chat.ts';
import { cliBox, detach } from './support/cli-box.ts';

const ASKS = { chat: (turn) => turn.act({ kind: 'run', command: 'touch approved', escalated: true }) };

test('an instance takes text as text, and keeps its conversation over a pause', () => conversation(codex));

test('Esc ends the turn, and what the person types reaches the reviewer', () => interruption(codex));

test('--autoyes approves a command', async () => {
  const { box } = await cliBox(codex, { flags: ASKING, script: ASKS });
  const instance = await make(box, 'bold', '--autoyes', '--prompt', 'go');
  await answered(box, instance, 1);
  expect(existsSync(join(instance.worktree, 'approved'))).toBe(true);
});

test('in a pane of 38 by 20, nothing is sent into a permission dialog, and a refusal ends the turn', async () => {
  const { box } = await cliBox(codex, { flags: ASKING, script: ASKS });
  const instance = await make(box, 'small');
  box.tmux('resize-window', '-t', paneOf(instance), '-x', '38', '-y', '20');
  await box.expectExit(0, 'send', 'small', 'go');
  await becomes(box, 'small', { status: 'needs you', detail: 'asks for permission to use Bash: touch approved' });
  expect((await box.expectExit(1, 'send', 'small', 'hello')).stderr).toContain('asks for permission');
  box.tmux('send-keys', '-t', paneOf(instance), 'Escape');
  await becomes(box, 'small', { status: 'ready' });
  expect(existsSync(join(instance.worktree, 'approved'))).toBe(false);
});

test("the doctor's cure for trust works as it is written", async () => {
  const { box } = await cliBox(codex, { person: { trusted: false, reviewedHooks: false } });
  const cure = () => adapter.advice.trustProblem(box.repo, box.env, ['codex']);
  const [, start, enter] = /^Run klique (.+?), then (.+?),/.exec(cure());
  await box.expectExit(0, ...start.split(' '));
  const terminal = box.terminal(enter);
  await terminal.sees('› 1. Trust and continue');
  terminal.press('Enter');
  await terminal.sees('Hooks need review');
  terminal.press('2');
  await terminal.sees('› 2. Trust all and continue');
  terminal.press('Enter');
  await becomes(box, 'trust', { status: 'ready' });
  await detach(terminal);
  expect(cure()).toBeNull();
});
