import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { acpBox, answers, installAcpAgent, prompts, received } from '../support/acp.ts';
import { BRANCH, testBox } from '../support/box.ts';
import { becomes, make, paneOf } from '../support/instances.ts';
import { plan, task } from '../support/plans.ts';
import { openScreen } from '../support/screen.ts';
import { checkScreen, openPaired } from '../support/web-page.ts';

const ASKS = {
  'implementer 1': async (turn) => {
    await turn.run('touch task-1.txt');
    await turn.report('complete');
  },
};

async function attach(box, wanted, target = '') {
  const terminal = box.terminal(`klique attach ${target}`);
  await terminal.sees(wanted);
  return terminal;
}

async function detach(terminal) {
  terminal.press('C-q');
  await terminal.sees('[exit 0]');
}

test('a request is answered in the pane by its number, and a half-typed message neither answers it nor is lost', async () => {
  const box = acpBox({
    'implementer 1': async (turn) => {
      await turn.await('typed');
      await turn.run('touch task-1.txt');
      await turn.report('complete');
    },
  });
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.until('the brief', () => prompts(box).length === 1);
  const terminal = await attach(box, 'working…');
  terminal.press('1');
  await terminal.sees(/> 1 *$/m);
  box.mark('typed');
  await terminal.sees('Type 1-3 and Enter:');
  await box.until('the question', async () => (await box.status()).questions.length === 1);
  terminal.press('Enter');
  terminal.type('2');
  await terminal.sees(/End of implementer 1\.\s+> 1 *$/m);
  await box.until('the question to close', async () => (await box.status()).questions.length === 0);
  await detach(terminal);
  await box.expectExit(0, 'run');
  expect(answers(box)).toEqual([['touch task-1.txt', 'b']]);
});

test('a request is answered on the screen', async () => {
  const box = acpBox(ASKS);
  await box.question('--yes');
  const screen = await openScreen(box, { width: 100, height: 30 });
  await screen.opensQuestion('asks for permission to run: touch task-1.txt', /a +always +Whenever you like/);
  await screen.answers('a');
  await box.expectExit(0, 'run');
  expect(answers(box)).toEqual([['touch task-1.txt', 'b']]);
});

test('a request is answered in the browser', async () => {
  const box = acpBox(ASKS);
  await box.question('--yes');
  const { page } = await openPaired(box, 390);
  const choice = page.getByRole('button', { name: 'yes Just this once' });
  await choice.waitFor();
  await checkScreen(page, 'permission');
  await choice.click();
  await box.until('the answer', () => answers(box).length > 0);
  await box.expectExit(0, 'run');
  expect(answers(box)).toEqual([['touch task-1.txt', 'a']]);
});

test('an agent that ends its turn on a no is told to go on, with no reminder spent', async () => {
  const box = acpBox({ 'implementer 1': (turn) => turn.run('rm -r docs') });
  await box.question('--yes');
  await box.answer('no');
  await box.expectExit(0, 'run');
  expect(prompts(box)[1]).toContain('The person refused permission to run: rm -r docs');
  expect(received(box, 'initialize')).toHaveLength(1);
});

test("an agent's question is the person's even with --yolo, and each of its answers has a choice", async () => {
  const box = acpBox(
    {
      'implementer 1': async (turn) => {
        const options = ['Red', 'Green'].map((name) => ({ optionId: name, name, kind: 'allow_once' }));
        await turn.ask({ title: 'Which colour?' }, options);
      },
    },
    { flags: ['--yolo'] },
  );
  expect((await box.question('--yes')).labels).toEqual({ yes: 'Red', yes2: 'Green' });
  await box.answer('yes2');
  await box.expectExit(0, 'run');
  expect(answers(box)).toEqual([['Which colour?', 'Green']]);
});

test('an answer that a dying engine did not hand over is not asked for again', async () => {
  const box = acpBox(ASKS);
  await box.question('--yes');
  const bridge = Number(box.tmux('list-panes', '-a', '-F', '#{pane_pid}'));
  const folder = join(box.home.run(box.runs()[0].id), 't1');
  const attempt = join(
    folder,
    readdirSync(folder).find((name) => name.endsWith('-implementer')),
  );
  const left = () => readdirSync(attempt).filter((name) => name.startsWith('answer-'));
  // tmux would wake a pane's own process, so the bridge under it is the one to stop.
  const pid = Number(box.read(`/proc/${bridge}/task/${bridge}/children`));
  process.kill(pid, 'SIGSTOP');
  await box.answer('yes');
  await box.until('the answer in its file', () => left().length === 1);
  await box.killEngine();
  rmSync(join(attempt, left()[0]));
  process.kill(pid, 'SIGCONT');
  await box.expectExit(0, 'run');
  expect(answers(box)).toEqual([['touch task-1.txt', 'a']]);
});

test('a stop takes the question away, and the resumed run goes on', async () => {
  const box = acpBox(ASKS);
  await box.question('--yes');
  await box.expectExit(0, 'stop');
  await box.expectExit(0, 'run');
  expect([answers(box), box.filesOf(BRANCH)]).toEqual([[], ['task-1.txt']]);
});

test('Ctrl-C ends the turn, and what the person then types reaches the agent and the reviewer', async () => {
  const box = acpBox({ 'implementer 1': (turn) => turn.hang() }, { config: { reviews: ['spec'] } });
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.until('the brief', () => prompts(box).length === 1);
  const terminal = await attach(box, 'working…');
  terminal.press('C-c');
  await terminal.sees('You interrupted the turn.');
  terminal.type('keep it in lower case');
  await terminal.sees('End of implementer 2.');
  await detach(terminal);
  await box.expectExit(0, 'run');
  expect(prompts(box).slice(1)).toEqual(['keep it in lower case', expect.stringContaining('> keep it in lower case')]);
});

test('a visit at the gate goes on in the conversation, without its history, and the person speaks first', async () => {
  const box = acpBox({ 'implementer 2': (turn) => turn.work() });
  expect((await box.question('--yes', '--gate', 'gated')).kind).toBe('task_gate');
  const terminal = await attach(box, 'goes on with its conversation');
  terminal.type('make it longer');
  await terminal.sees('End of implementer 2.');
  expect(terminal.screen()).not.toContain('long ago');
  await detach(terminal);
  await box.until('the gate again', async () => (await box.status()).questions[0]?.id === 'q2');
  expect(prompts(box).slice(1)).toEqual(['make it longer']);
});

test('an instance takes its prompts as text, runs while it is silent, and keeps its conversation over a pause', async () => {
  const box = acpBox(
    { 'chat 1': (turn) => turn.await('go'), 'chat 4': (turn) => turn.run('git push') },
    { plan: null },
  );
  const instance = await make(box, 'talk', '--profile', 'acp', '--prompt', 'first\nline two');
  await box.until('some seconds of silence', () =>
    /working… [4-9]/.test(box.tmux('capture-pane', '-p', '-t', paneOf(instance))),
  );
  await becomes(box, 'talk', { status: 'running' });
  const long = `!é\t"x"\n\n${'日本語 '.repeat(5000)}end`;
  expect((await box.expectExit(0, 'send', 'talk', long)).stdout).toBe('Sent to "talk".\n');
  box.mark('go');
  await box.until('the message', () => prompts(box).length === 2);
  await becomes(box, 'talk', { status: 'ready' });
  for (const action of ['pause', 'resume']) await box.expectExit(0, 'instance', action, 'talk');
  await box.expectExit(0, 'send', 'talk', 'again');
  await box.until('the message', () => prompts(box).length === 3);
  expect(prompts(box)).toEqual(['first\nline two', long, 'again']);
  expect(new Set(received(box, 'session/prompt').map(({ session }) => session)).size).toBe(1);

  await box.expectExit(0, 'send', 'talk', 'push it');
  await becomes(box, 'talk', { status: 'needs you', detail: 'asks for permission to run: git push' });
  expect((await box.expectExit(1, 'send', 'talk', '1')).stderr).toContain('could answer that by accident');
  const terminal = await attach(box, 'Type 1-3', 'talk');
  terminal.type('3');
  await terminal.sees('End of chat 4.');
  terminal.press('C-d');
  await becomes(box, 'talk', { status: 'exited', detail: 'Its agent exited with status 0.' });
  expect([answers(box), prompts(box).length]).toEqual([[['git push', 'c']], 4]);
});

test('an instance with --autoyes is asked nothing', async () => {
  const box = acpBox({ chat: (turn) => turn.run('touch made.txt') }, { plan: null });
  const { worktree } = await make(box, 'free', '--profile', 'acp', '--autoyes', '--prompt', 'go');
  await box.until('the file', () => existsSync(join(worktree, 'made.txt')));
  expect(answers(box)).toEqual([['touch made.txt', 'a']]);
});

test('a planner writes its plan unasked', async () => {
  const planner = async (turn) => {
    const path = `${process.cwd()}/docs/plans/parts/plan.md`;
    await turn.ask({ kind: 'edit', title: 'Write', locations: [{ path }] });
    require('node:child_process').execSync(`mkdir -p docs/plans/parts && cp "$BOX/plan.md" ${path}`);
    await turn.report('complete');
  };
  const box = acpBox({ planner }, { plan: null });
  const text = plan('## PR 1: First', task(1), '→ Open PR: "One"');
  box.write('../plan.md', text);
  await box.expectExit(0, 'plan', 'new', 'parts');
  expect([answers(box), box.read('docs/plans/parts/plan.md')]).toEqual([[['Write', 'a']], text]);
});

test('init gives Qwen Code a mode in which klique sees every command', async () => {
  const box = testBox({ config: { default_program: undefined } });
  installAcpAgent(box, 'qwen');
  await box.expectExit(0, 'init', '--yes');
  expect(box.read('.klique/config.json')).toContain('"default_program": "qwen --acp --approval-mode auto-edit"');
});

test('init offers a known agent with its flags, and its bare name starts it as an ACP agent', async () => {
  const box = testBox({ config: { default_program: undefined, reviews: [] } });
  installAcpAgent(box, 'kimi');
  await box.expectExit(0, 'run', '--yes', '-p', 'kimi');
  expect(received(box, 'initialize').map(({ args }) => args)).toEqual([['acp']]);
  expect((await box.expectExit(0, 'init', '--yes')).stdout).toMatch(
    /1 {2}kimi acp\n.*\n {2}2 {2}kimi acp --yolo {2}\(anywhere, as you\)/,
  );
  expect(box.read('.klique/config.json')).toContain('"default_program": "kimi acp"');
});

test('an option of a kind that klique does not know is left out, and the others are offered', async () => {
  const box = acpBox({
    'implementer 1': async (turn) => {
      await turn.ask({ kind: 'execute', title: 'Shell', rawInput: { command: 'make' } }, [
        { optionId: 'session', kind: 'allow_for_session', name: 'For today' },
        { optionId: 'once', kind: 'allow_once', name: 'Once' },
        { optionId: 'never', kind: 'reject_always', name: 'Never' },
      ]);
      turn.work();
      await turn.report('complete');
    },
  });
  await box.expectExit(3, 'run', '--yes');
  const [{ text, labels }] = (await box.status()).questions;
  expect(text).toContain('asks for permission to run: make');
  expect(labels).toEqual({ yes: 'Once', never: 'Never' });
  await box.answer('yes');
  await box.expectExit(0, 'run');
  expect(answers(box)).toEqual([['make', 'once']]);
});
