import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BRANCH } from '../support/box.ts';
import { becomes, make, paneOf } from '../support/instances.ts';
import { plan, task } from '../support/plans.ts';
import opencode from './clis/opencode.ts';
import { answered, finishesAfterSubagent } from './support/chat.ts';
import { attach, cliBox } from './support/cli-box.ts';
import { attemptsOf } from './support/traces.ts';

const NO_REVIEWS = { reviews: [] };
const chat = async () => {};

test("the person's rules stay in force, and an agent that may do anything still cannot push or edit in a review", async () => {
  const { box, model } = await cliBox(opencode, {
    flags: ['--agent', 'bold', '--auto'],
    config: { reviews: ['spec'] },
    env: {
      OPENCODE_CONFIG_CONTENT:
        '{ "agent": { "bold": { "permission": { "*": "allow", "bash": { "rm *": "deny" } } } } }',
    },
    script: {
      implementer: async (turn) => {
        for (const command of ['git push', 'git status && git push -u origin HEAD', 'git -C . push', 'rm README.md']) {
          await turn.run(command);
        }
        await turn.run('git merge-base HEAD main');
        await turn.work();
        await turn.report('complete');
      },
      'spec-reviewer': async (turn) => {
        await turn.write('written.txt', 'x\n');
        await turn.run('git status > redirected.txt');
        await turn.read(turn.find(/The whole plan: (.+)/));
        await turn.run(`cd ${turn.worktree} && git status --short`);
        await turn.report('approved', 'a > b, and `c` # d');
      },
    },
  });
  await box.expectExit(0, 'run', '--yes', '--headless');
  const denied = { failed: true, text: expect.stringContaining('rule') };
  const guarded = { failed: true, text: expect.stringContaining('git push is denied') };
  const shows = (text) => ({ failed: false, text: expect.stringContaining(text) });
  expect(model.calls()).toEqual(['implementer 1 1', 'spec-reviewer 1 1']);
  expect(model.turns[0].results.slice(0, 5)).toMatchObject([guarded, guarded, guarded, denied, { failed: false }]);
  expect(model.turns[1].results.slice(0, 4)).toMatchObject([denied, denied, shows('Build the'), shows('task-1.txt')]);
});

test("a subagent's turn is not the agent's, its tokens count, and the person's words reach the reviewer", async () => {
  const { box, model } = await cliBox(opencode, {
    config: { reviews: ['spec'] },
    script: {
      'implementer 1 1': async (turn) => {
        await turn.act({ kind: 'delegate', prompt: 'look around' });
        await turn.ask('Which colour?', 'Red', 'Green');
      },
      chat,
    },
  });
  expect(await box.question('--yes')).toMatchObject({ kind: 'attention', text: expect.stringContaining('a question') });
  const terminal = await attach(box, 'Which colour?');
  terminal.press('Enter');
  await terminal.sees('End of implementer 1 1.');
  terminal.type('make it red');
  await finishesAfterSubagent(box, model, terminal);
});

test('a long wait that the provider asks for is left to klique', async () => {
  const { box, model } = await cliBox(opencode, { config: NO_REVIEWS });
  model.outage = { status: 429, message: 'slow down', headers: { 'retry-after': '7200' } };
  await box.expectExit(0, 'run', '--yes', '--headless', '--detach');
  await box.until('the attempt to end', () => model.refused > 0 && attemptsOf(box).length > 0);
  expect(await box.log()).toMatch(/waits until .*was told by its provider to wait/);
  expect((await box.status()).questions).toEqual([]);
});

test.each([[['run', '{prompt}']], [['--pure', 'run', '--auto']]])('the profile opencode %j works', async (flags) => {
  const { box } = await cliBox(opencode, {
    flags,
    config: NO_REVIEWS,
    script: {
      chat: async (turn) => {
        const { text } = await turn.read(turn.find(/Read the whole of (\S+)/));
        await turn.run('touch task-1.txt');
        await turn.run(/\S+ report complete/.exec(text)[0]);
      },
    },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
});

test('a planner that has to ask for everything else reads its source, writes its plan and reports', async () => {
  const text = plan('## PR 1: First', task(1), '→ Open PR: "One"');
  const { box, model } = await cliBox(opencode, {
    plan: null,
    person: { permission: { edit: 'ask', bash: 'ask' } },
    config: { idle_timeout_seconds: 60 },
    script: {
      planner: async (turn) => {
        await turn.read(turn.find(/its copy at (.+)$/m));
        await turn.write(turn.find(/^Write the plan to `(.+?)`/m), text);
        await turn.report('complete');
      },
    },
  });
  box.write('../parts-design.md', '# Parts\n\nEach part is a file.\n');
  await box.expectExit(0, 'plan', 'new', '--from', '../parts-design.md');
  expect(model.turns[0].results[0].text).toContain('Each part is a file.');
  expect(box.read('docs/plans/parts/plan.md')).toBe(text);
});

test('an instance takes text as text, approves with --autoyes, can be interrupted, and resumes', async () => {
  const { box, model } = await cliBox(opencode, {
    person: { permission: { bash: 'ask' } },
    script: { chat, 'chat 0 1': (turn) => turn.run('touch approved'), 'chat 0 3': (turn) => turn.run('slow') },
  });
  box.program('slow', 'mark busy; await go');
  const first = '/not-a-command @README.md\n!and a second line';
  const instance = await make(box, 'talk', '--autoyes', '--prompt', first);
  await answered(box, instance, 1);
  expect(model.turns[0].prompt.trim()).toBe(first);
  await box.expectExit(0, 'send', 'talk', '!touch sent-ran\nsee @README');
  await answered(box, instance, 2);
  expect(model.turns[1].prompt.trim()).toBe('!touch sent-ran\nsee @README');
  expect(['approved', 'sent-ran'].map((name) => existsSync(join(instance.worktree, name)))).toEqual([true, false]);

  await box.expectExit(0, 'send', 'talk', 'work');
  await box.marked('busy');
  await becomes(box, 'talk', { status: 'running' });
  const screen = () => box.tmux('capture-pane', '-p', '-t', paneOf(instance));
  await box.until('the interruption', () => {
    box.tmux('send-keys', '-t', paneOf(instance), 'Escape');
    return screen().includes('interrupted');
  });
  await becomes(box, 'talk', { status: 'ready', detail: null });

  for (const action of ['pause', 'resume']) await box.expectExit(0, 'instance', action, 'talk');
  await box.expectExit(0, 'send', 'talk', 'still there?');
  // The aborted command is no error to opencode, so the scripted model takes these words as part of its turn.
  await answered(box, instance, 3);
  const texts = model.turns[2].messages.map(({ text }) => text.trim());
  expect(texts).toEqual(expect.arrayContaining(['End of chat 0 2.', 'still there?']));
});
