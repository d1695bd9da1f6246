import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BRANCH } from '../support/box.ts';
import { becomes, make, paneOf } from '../support/instances.ts';
import { plan, task } from '../support/plans.ts';
import gemini from './clis/gemini.ts';
import { finishesAfterSubagent } from './support/chat.ts';
import { attach, cliBox } from './support/cli-box.ts';
import { attemptsOf } from './support/traces.ts';

const NO_REVIEWS = { reviews: [] };
const SETTINGS = '.gemini/settings.json';
const chat = async () => {};
const denied = { failed: true, text: expect.stringContaining('denied') };
const shows = (text) => ({ failed: false, text: expect.stringContaining(text) });

test("in GitHub Actions, the project's tracked settings and the person's policies stay in force", async () => {
  const hooks = { AfterAgent: [{ hooks: [{ type: 'command', command: 'touch "$HOME/own-hook"' }] }] };
  const own = `// Ours\n${JSON.stringify({ hooks })}\n`;
  const body = 'See @README.md, write to a@b.c, and mind !{touch ran} @{README.md} {{args}}';
  const { box, model } = await cliBox(gemini, {
    plan: plan(task(1, { body })),
    files: { [SETTINGS]: own },
    config: { reviews: ['spec'] },
    env: { GITHUB_SHA: 'abc' },
    script: {
      implementer: async (turn) => {
        for (const command of ['git push', 'git status && git push -u origin HEAD', 'git -C . push', 'rm README.md']) {
          await turn.run(command);
        }
        await turn.run('git merge-base HEAD main');
        await turn.run('git status');
        await turn.run(`echo '// More' >> ${SETTINGS}`);
        await turn.work();
        await turn.report('complete');
      },
      'spec-reviewer': async (turn) => {
        await turn.run('git status > redirected.txt');
        await turn.run('git status; touch touched.txt');
        await turn.run(`cat ${turn.find(/The whole plan: (.+)/)}`);
        await turn.run(`cd ${turn.worktree} && git status --short`);
        await turn.report('approved', 'a > b, and `c` # d');
      },
    },
  });
  const rule = 'toolName = "run_shell_command"\ncommandPrefix = "rm"\ndecision = "deny"\npriority = 100';
  box.write('../home/.gemini/policies/own.toml', `[[rule]]\n${rule}\n`);
  await box.expectExit(0, 'run', '--yes', '--headless');

  expect(model.calls()).toEqual(['implementer 1 1', 'spec-reviewer 1 1']);
  const [work, review] = model.turns;
  expect(work.brief).toContain(body);
  expect(work.results.slice(0, 6)).toMatchObject([...Array(4).fill(denied), { failed: false }, shows('tree clean')]);
  expect(review.results.slice(0, 4)).toMatchObject([denied, denied, shows('Build the'), shows('task-1.txt')]);
  expect(box.filesOf(BRANCH)).toEqual([SETTINGS, 'task-1.txt']);
  expect(box.git('show', `${BRANCH}:${SETTINGS}`)).toBe(`${own}// More`);
  expect(existsSync(join(box.env.HOME, 'own-hook'))).toBe(true);
});

test("trust is the person's to give, a subagent is not the agent, and the person's words reach the reviewer", async () => {
  const { box, model } = await cliBox(gemini, {
    flags: ['--approval-mode', 'auto_edit'],
    person: { trusted: false },
    config: { reviews: ['spec'] },
    script: {
      'implementer 1 1': async (turn) => {
        await turn.act({ kind: 'delegate', prompt: 'look around' });
        await turn.run('node -e 0');
      },
      chat: (turn) => turn.act({ kind: 'finish', response: 'looked' }),
      'spec-reviewer': async (turn) => {
        await turn.run('git status > redirected.txt');
        await turn.run(`cat ${turn.find(/The whole plan: (.+)/)}`);
        await turn.report('approved', 'a > b, and `c` # d');
      },
    },
  });
  expect(await box.question('--yes')).toMatchObject({ kind: 'attention', text: expect.stringContaining('trust') });
  expect((await box.expectExit(0, 'diff', '1')).stdout).not.toContain('.gemini');
  const terminal = await attach(box, 'Do you trust');
  terminal.press('Enter');
  await terminal.sees('Allow execution of');
  terminal.press('Escape');
  await terminal.sees('Request cancelled');
  const pane = /%\d+/.exec(box.tmux('list-panes', '-a'))[0];
  box.tmux('send-keys', '-t', pane, '-l', 'make it red');
  await terminal.sees('> make it red');
  terminal.press('Enter');
  await finishesAfterSubagent(box, model, terminal);
  expect(model.turns[3].results.slice(0, 2)).toMatchObject([denied, shows('Build the')]);
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
});

test.each([[[]], [['--headless']]])('a quota with a stated end is waited for, with the flags %j', async (flags) => {
  const { box, model } = await cliBox(gemini, { config: NO_REVIEWS });
  const details = [{ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '7200s' }];
  model.outage = { status: 429, message: 'quota', details };
  await box.expectExit(0, 'run', '--yes', '--detach', ...flags);
  await box.until('the attempt to end', () => model.refused > 0 && attemptsOf(box).length > 0);
  expect(await box.log()).toMatch(/waits until .*API error \(429\)/);
  expect((await box.status()).questions).toEqual([]);
});

test('the profile gemini -p {prompt} works', async () => {
  const { box } = await cliBox(gemini, {
    flags: ['--yolo', '-p', '{prompt}'],
    config: { reviews: ['spec'] },
    script: {
      chat: async (turn) => {
        const { text } = await turn.run(`cat ${turn.find(/Read the whole of (\S+)/)}`);
        await turn.run('touch task-1.txt');
        // It refuses a command whose path comes from a tool's output.
        await turn.run(`"$KLIQUE_BIN" ${/report (complete|approved)/.exec(text)[0]}`);
      },
    },
  });
  await box.expectExit(0, 'run', '--yes');
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
});

test('a planner with no rights of its own reads its source, writes its plan and reports', async () => {
  const text = plan('## PR 1: First', task(1), '→ Open PR: "One"');
  const { box, model } = await cliBox(gemini, {
    plan: null,
    flags: [],
    config: { idle_timeout_seconds: 60 },
    script: {
      planner: async (turn) => {
        await turn.run(`cat ${turn.find(/its copy at (.+)$/m)}`);
        await turn.write(turn.find(/^Write the plan to `(.+?)`/m), text);
        await turn.report('complete');
      },
    },
  });
  box.write(SETTINGS, '{}\n');
  box.write('../parts-design.md', '# Parts\n\nEach part is a file.\n');
  const { stdout } = await box.expectExit(0, 'plan', 'new', '--from', '../parts-design.md');
  expect(stdout).not.toContain('other file');
  expect(model.turns[0].results[0].text).toContain('Each part is a file.');
  expect(box.read('docs/plans/parts/plan.md')).toBe(text);
});

test('an instance in a pane of 38 by 20 takes text as text, approves with --autoyes, and resumes', async () => {
  const { box, model } = await cliBox(gemini, {
    flags: [],
    script: { chat, 'chat 0 1': (turn) => turn.run('touch approved') },
  });
  const first = '!touch first-ran @README.md';
  const instance = await make(box, 'talk', '--autoyes', '--prompt', first);
  box.tmux('resize-window', '-t', paneOf(instance), '-x', '38', '-y', '20');
  const answered = async (turn) => {
    const screen = () => box.tmux('capture-pane', '-p', '-S', '-20', '-t', paneOf(instance));
    await box.until(`reply ${turn}`, () => screen().includes(`End of chat 0 ${turn}.`));
    await becomes(box, 'talk', { status: 'ready' });
  };
  await answered(1);
  expect(model.turns[0].prompt.endsWith(`\n${first}`)).toBe(true);
  await box.expectExit(0, 'send', 'talk', '!touch sent-ran');
  await answered(2);
  expect(model.turns[1].prompt).toBe('My message: !touch sent-ran');

  for (const action of ['pause', 'resume']) await box.expectExit(0, 'instance', action, 'talk');
  await box.expectExit(0, 'send', 'talk', 'still there?');
  await answered(3);
  expect(model.turns[2].said).toContain('End of chat 0 2.');
  expect(box.git('-C', instance.worktree, 'ls-files', '-co')).toBe('README.md\napproved\ndocs/plans/sample.md');
});
