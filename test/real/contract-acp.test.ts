import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { BRANCH } from '../support/box.ts';
import { make } from '../support/instances.ts';
import { answered, interruption, lostConversation, planning } from './support/chat.ts';
import { cliBox } from './support/cli-box.ts';
import { cliNamed } from './support/clis.ts';
import { attemptsOf } from './support/traces.ts';

const CONVERSATIONS = { copilot: '.copilot/session-state', qwen: '.qwen/projects', kimi: '.kimi-code/sessions' };
/** In its usual mode Qwen Code asks its model, and not klique. */
const ASKING_FOR_ALL = { copilot: ['--acp'], qwen: ['--acp', '--approval-mode', 'default'], kimi: ['acp'] };
/** CLIs with an adapter of their own, which stand in here for an ACP agent that klique does not know. */
const STRANGERS = { gemini: ['--acp', '--yolo'], opencode: ['acp', '--yolo'] };

for (const cli of inject('clis').map(cliNamed)) {
  if (STRANGERS[cli.name]) test(`${cli.name} does a task through ACP`, () => asStranger(cli));
  if (!cli.acp) continue;
  const forget = (box) => renameSync(join(box.env.HOME, CONVERSATIONS[cli.name]), join(box.root, 'gone'));

  describe(cli.name, () => {
    test('an interrupted turn takes a message, which reaches the reviewer', () => interruption(cli));
    test('a planner needs no permission for its plan', () => planning(cli, { flags: ASKING_FOR_ALL[cli.name] }));
    test('a conversation that has gone is begun anew', () => lostConversation(cli, forget, []));
    test('an instance keeps its conversation over a pause', () => instance(cli));
  });
}

async function instance(cli) {
  const { box, model } = await cliBox(cli, { script: { chat: async () => {} } });
  const talk = await make(box, 'talk', '--prompt', '!touch ran\nand a second line');
  await answered(box, talk, 1);
  for (const action of ['pause', 'resume']) await box.expectExit(0, 'instance', action, 'talk');
  await box.expectExit(0, 'send', 'talk', 'still there?');
  await answered(box, talk, 2);
  expect(model.turn('chat 0 2').prompts).toEqual(['!touch ran\nand a second line', 'still there?']);
}

async function asStranger(cli) {
  const { box, model } = await cliBox(cli, {
    flags: STRANGERS[cli.name],
    config: { reviews: ['spec'] },
    script: { 'implementer 1 1': (turn) => turn.work(), 'implementer 1 2': (turn) => turn.report('complete') },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(model.calls()).toEqual(['implementer 1 1', 'implementer 1 2', 'spec-reviewer 1 1']);
  expect(model.turn('implementer 1 2').said).toContain('End of implementer 1 1.');
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
  expect(attemptsOf(box).map(({ tokens }) => tokens.output > 0)).toEqual([true, true, true]);
}
