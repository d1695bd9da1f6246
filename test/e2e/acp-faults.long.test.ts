import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { attemptsOf } from '../real/support/traces.ts';
import { acpBox, answers, prompts, received } from '../support/acp.ts';
import { BRANCH } from '../support/box.ts';

const REVIEWED = { config: { reviews: ['spec'] } };
const FINDS_FAULT = { 'spec-reviewer 1': (turn) => turn.report('needs-changes --issue Shorter') };

test.each([
  ['has lost it', { 'session/load': () => Promise.reject({ code: -32002, message: 'Not found' }) }],
  ['keeps none', { initialize: () => ({ protocolVersion: 1 }) }],
  ['dies of it', { 'session/load': () => process.exit(3) }],
])('a fix round gets the whole brief in a new conversation when the agent %s', async (_, script) => {
  const box = acpBox({ ...FINDS_FAULT, ...script }, REVIEWED);
  await box.expectExit(0, 'run', '--yes');
  const [first, , fix] = received(box, 'session/prompt');
  expect(fix.session).not.toBe(first.session);
  expect(fix.text).toMatch(/# Implement task 1[\s\S]*Shorter/);
});

test.each([
  ['before it has done anything is replaced', false],
  ['after some work is kept, and the person is asked', true],
])('a resumed conversation that fails %s', async (_, hasWorked) => {
  const fails = (turn) => {
    if (process.env.WORKS) turn.update({ sessionUpdate: 'tool_call', toolCallId: 'x', title: 'Look' });
    throw { message: '400 The prompt is too long' };
  };
  const box = acpBox({ ...FINDS_FAULT, 'implementer 2': fails }, { ...REVIEWED, env: hasWorked && { WORKS: '1' } });
  await box.expectExit(hasWorked ? 3 : 0, 'run', '--yes');
  const fixes = received(box, 'session/prompt').filter(({ role }) => role === 'implementer');
  expect(fixes.map(({ session }) => session === fixes[0].session)).toEqual([true, true, ...(hasWorked ? [] : [false])]);
  expect(fixes.at(-1).text).toMatch(hasWorked ? /^This is still task 1/ : /# Implement task 1[\s\S]*Shorter/);
});

test("a request does not show a password of the worktree's .env", async () => {
  const box = acpBox({
    implementer: (turn) => {
      require('node:fs').writeFileSync('.env', 'DB_PASSWORD=q8Zr2LmW7vXk4Tn9\n');
      return turn.run('connect q8Zr2LmW7vXk4Tn9');
    },
  });
  expect((await box.question('--yes')).text).toMatch(/to run: connect q8Z\[masked]$/);
});

test('a limit is waited out, and a refused login is a question that costs no conversation', async () => {
  const box = acpBox(
    {
      'implementer 1': (turn) => {
        turn.update({ sessionUpdate: 'tool_call', toolCallId: 'x', title: 'Look' });
        throw { code: 429, message: 'Slow down' };
      },
      'implementer 2': () => Promise.reject({ code: -32000, message: 'Authentication required' }),
    },
    { config: { retry_seconds: 1 } },
  );
  expect(await box.question('--yes')).toMatchObject({
    kind: 'error',
    text: expect.stringContaining('is not logged in'),
  });
  expect(await box.log()).toContain('reached a usage limit: Slow down');
  await box.answer('retry');
  await box.expectExit(0, 'run');
  expect([received(box, 'session/new').length, prompts(box).length]).toEqual([1, 3]);
});

test('a turn that ends well with no report makes no task done', async () => {
  const box = acpBox({ implementer: (turn) => turn.work() });
  expect((await box.question('--yes')).kind).toBe('blocked');
  expect([prompts(box).length, box.commits()]).toEqual([3, []]);
});

test.each([[[]], [['--headless']]])('a crash is a question with its last words %j', async (flags) => {
  const crash = () => {
    console.error('out of cheese');
    process.exit(7);
  };
  const { text } = await acpBox({ implementer: crash }).question('--yes', ...flags);
  expect(text).toMatch(/the implementer exited with status 7[\s\S]*out of cheese/);
});

test.each([
  [
    'leaves at once',
    'echo "usage: thing FILE"',
    /exited with status 0 before it was ready\. See that its command line starts it as an ACP agent[\s\S]*usage: thing/,
  ],
  ['echoes', 'exec cat', /refused ACP's greeting/],
  ['prints without end', 'exec yes', /kept printing what is not ACP/],
  ['prints one endless line', "yes | tr -d '\\n'", /stopped speaking ACP/],
  ['closes its output', 'exec >&-; hang', /stopped speaking ACP/],
  [
    'speaks another version',
    `read -r line; echo '{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":9}}'; hang`,
    /speaks version 9 of ACP/,
  ],
])('a program that %s is a question that says so', async (_, lines, message) => {
  const box = acpBox();
  box.program('acp-agent', lines);
  expect(await box.question('--yes')).toMatchObject({ kind: 'blocked', text: expect.stringMatching(message) });
});

test('a program that never answers is given up, with what it printed', () => {
  const box = acpBox();
  box.program('acp-agent', 'echo "Welcome! Ask me anything."; hang');
  const inbox = join(box.root, 'attempt', 'inbox');
  mkdirSync(inbox, { recursive: true });
  const order = {
    ...{ agent: 'acp', worktree: box.repo, inbox, bin: 'klique', readable: [], writable: [], rules: 'task' },
    ...{
      allows_all: false,
      headless: true,
      brief_path: null,
      follow_up_path: null,
      resume: null,
      start_limit_ms: 1000,
    },
  };
  box.write('../attempt/bridge.json', JSON.stringify(order));
  const args = [join(inject('dist'), 'acp-bridge.js'), join(box.root, 'attempt'), 'acp-agent'];
  const { status, stdout } = spawnSync(process.execPath, args, { env: box.env, encoding: 'utf8' });
  expect([status, stdout]).toEqual([1, expect.stringContaining('Welcome!')]);
  expect(readdirSync(inbox).map((name) => JSON.parse(box.read(join(inbox, name))))).toEqual([
    { type: 'failed', why: expect.stringMatching(/^did not answer klique's greeting in 1.*See that its command line/) },
  ]);
});

test("stray output does no harm, and the agent's escape sequences stay text", async () => {
  const box = acpBox({
    'implementer 1': async (turn) => {
      console.log('a line of its log');
      for (let count = 0; count < 300; count++) turn.update({ sessionUpdate: 'of_a_later_version' });
      for (const piece of ['one \x1b', ']2;taken\x07 \x1b[2Jtwo\n']) turn.say(piece);
      console.error('\x1b]2;taken\x07');
      process.stdout.write('\x1b]2;taken\x07\x1b[?25l');
      await turn.ask({ title: '\x1b[2Jtitle' }, [{ optionId: 'a', kind: 'allow_once', name: '\x1b]2;taken\x07' }]);
      turn.work();
      await turn.report('complete');
    },
  });
  expect((await box.question('--yes')).labels).toEqual({ yes: '\\x1b]2;taken\\x07' });
  expect(box.tmux('capture-pane', '-p')).toMatch(
    /not ACP[\s\S]*one \\x1b]2;taken\\x07 \\x1b\[2Jtwo[\s\S]*\\x1b\[2Jtitle/,
  );
  expect(box.tmux('display', '-p', '#{pane_title}')).not.toContain('taken');
  await box.answer('yes');
  await box.expectExit(0, 'run');
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
});

test('requests that come together are asked in turn, and one that the agent takes back closes its question', async () => {
  const box = acpBox({
    'implementer 1': async (turn) => {
      await Promise.all([turn.run('touch task-1.txt'), turn.run('true')]);
      void turn.run('touch late.txt');
      await turn.await('gave-up');
    },
  });
  for (const command of ['touch task-1.txt', 'true']) {
    expect((await box.question('--yes')).text).toContain(`to run: ${command}`);
    await box.answer('yes');
  }
  expect((await box.question()).text).toContain('late.txt');
  box.mark('gave-up');
  await box.until('the question to close', async () => (await box.status()).questions.length === 0);
  await box.expectExit(0, 'run');
  expect([
    answers(box)
      .slice(0, 2)
      .map(([, option]) => option),
    box.filesOf(BRANCH),
  ]).toEqual([['a', 'a'], ['task-1.txt']]);
});

test('a reviewer is put in the mode in which it asks, and cannot write through klique', async () => {
  const box = acpBox(
    {
      'session/new': () => ({ sessionId: 's', modes: { currentModeId: 'auto', availableModes: [{ id: 'default' }] } }),
      'session/set_mode': () => ({}),
      'spec-reviewer': async (turn) => {
        const { error } = await turn.request('fs/write_text_file', { path: `${process.cwd()}/x`, content: '' });
        await turn.report(`approved --summary '${error.message.slice(0, 50)}'`);
      },
    },
    REVIEWED,
  );
  await box.expectExit(0, 'run', '--yes');
  expect(received(box, 'session/set_mode')).toMatchObject([{ role: 'spec-reviewer', mode: 'default' }]);
  expect(await box.log()).toContain('A reviewer changes nothing');
});

test('the mode in which it asks is also selected where it is a config option', async () => {
  const box = acpBox(
    {
      'session/new': () => ({
        sessionId: 's',
        configOptions: [
          { id: 'model', category: 'model', currentValue: 'default', options: [{ value: 'default' }] },
          { id: 'mode', category: 'mode', currentValue: 'auto', options: [{ value: 'auto' }, { value: 'default' }] },
        ],
      }),
      'session/set_config_option': () => ({}),
    },
    REVIEWED,
  );
  await box.expectExit(0, 'run', '--yes');
  expect(received(box, 'session/set_config_option')).toMatchObject([{ role: 'spec-reviewer', mode: 'default' }]);
});

test('an implementer that writes through klique is told that it cannot, and not that it is a reviewer', async () => {
  const box = acpBox({
    implementer: async (turn) => {
      throw (await turn.request('fs/write_text_file', { path: `${process.cwd()}/x`, content: '' })).error;
    },
  });
  expect((await box.question('--yes')).text).toContain('Method not found');
});

test('an agent that keeps asking for what is refused becomes a question', async () => {
  const box = acpBox({ implementer: (turn) => turn.run('git push') });
  expect(await box.question('--yes')).toMatchObject({
    kind: 'blocked',
    text: expect.stringContaining('asked 30 times for what klique refuses'),
  });
  expect(prompts(box)).toHaveLength(30);
});

test('the cost of an attempt that was stopped is not counted again in the next', async () => {
  const box = acpBox({
    'implementer 1': async (turn) => {
      turn.update({ sessionUpdate: 'tool_call', toolCallId: 'x', title: 'Look' });
      turn.update({ sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount: 2, currency: 'USD' } });
      await turn.run('touch task-1.txt');
    },
    'implementer 2': async (turn) => {
      turn.update({ sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount: 3, currency: 'USD' } });
      turn.work();
      await turn.report('complete');
    },
  });
  await box.question('--yes');
  await box.expectExit(0, 'stop');
  await box.expectExit(0, 'run');
  expect(attemptsOf(box).map(({ usd }) => usd)).toEqual([2, 1]);
});

test('a command that keeps printing is not taken for a stuck agent, and one that hangs is', async () => {
  const box = acpBox(
    {
      'implementer 1': async (turn) => {
        for (let line = 0; line < 16; line++) {
          turn.update({ sessionUpdate: 'tool_call_update', toolCallId: 'x', title: 'Build', status: 'in_progress' });
          await new Promise((resolve) => setTimeout(resolve, 500));
        }
        await turn.run('touch built.txt');
        await turn.hang();
      },
    },
    { flags: ['--yolo'], config: { idle_timeout_seconds: 5 } },
  );
  await box.expectExit(0, 'run', '--yes');
  expect(prompts(box)[1]).toContain('showed no activity for a long time');
  expect(box.filesOf(BRANCH)).toEqual(['built.txt', 'task-1.txt']);
});
