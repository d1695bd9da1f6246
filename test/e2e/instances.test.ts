import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { testBox } from '../support/box.ts';
import {
  becomes,
  HOOKED,
  hasLines,
  instanceNamed,
  instances,
  linesOf,
  listening,
  make,
  paneOf,
  pidOf,
} from '../support/instances.ts';
import { isAlive } from '../support/until.ts';

async function engineLeaves(box) {
  await box.until('the engine to leave', async () => (await box.status()).engine.pid === null);
}

test('an instance gets its own branch and worktree, set up, from the base and with the profile that were named', async () => {
  const box = listening({
    config: {
      branch_prefix: 'me/',
      setup: ['echo "$KLIQUE_CHECKOUT" > installed'],
      profiles: { other: { program: 'listener', flags: ['--from-profile'] } },
    },
  });
  const old = box.git('rev-parse', 'HEAD');
  box.git('branch', 'me/fix-login');
  box.git('update-ref', 'refs/remotes/origin/me/fix-login-2', old);
  box.write('later.txt', 'later\n');
  box.commitAll('Later');

  const first = await make(box, 'Fix login');
  expect(first).toMatchObject({ branch: 'me/fix-login-3', base: 'main', added: 0, removed: 0 });
  expect(box.git('-C', first.worktree, 'symbolic-ref', 'HEAD')).toBe('refs/heads/me/fix-login-3');
  expect(box.read(join(first.worktree, 'installed'))).toBe(`${box.repo}\n`);
  await pidOf(box, first);

  const second = await make(box, 'fix: login', '--profile', 'other', '--base', 'me/fix-login');
  expect(second).toMatchObject({ branch: 'me/fix-login-4', base_commit: old });
  expect([first, second].map(({ worktree }) => existsSync(join(worktree, 'later.txt')))).toEqual([true, false]);
  await pidOf(box, second);
  expect(linesOf(box, 'starts')).toEqual(['0', '1']);
  expect(box.read('../argument')).toBe('--from-profile');
  expect(box.git('status', '--porcelain', '--branch')).toBe('## main');
});

test('a first prompt arrives whole and once, and a very long one goes by file', async () => {
  const box = listening();
  const prompt = 'line one; $(touch ran)\n\n  "line" three';
  await pidOf(box, await make(box, 'short', '--prompt', prompt));
  expect(box.read('../argument')).toBe(prompt);
  for (const action of ['pause', 'resume']) await box.expectExit(0, 'instance', action, 'short');
  expect(await hasLines(box, 'starts', 2)).toEqual(['1', '0']);

  const long = 'é and more\n'.repeat(10_000).trim();
  await pidOf(box, await make(box, 'long', '--prompt', long));
  const [, path] = /^Read the whole of (.+) and do/.exec(box.read('../argument'));
  expect(box.read(path)).toBe(long);
});

test('the status follows the agent, sent text stays text, and the engine leaves after the last agent', async () => {
  const box = listening();
  const instance = await make(box, 'work');
  const send = (text, code = 0) => box.expectExit(code, 'send', 'work', '--', text);
  await send(
    'do echo new > README.md; seq 3 > three.txt; while [ ! -e "$BOX/marks/rest" ]; do date +%N; sleep 0.1; done',
  );
  await becomes(box, 'work', { status: 'running', added: 4, removed: 1 });
  box.mark('rest');

  await send('do printf "Delete it? [y/n] "');
  await becomes(box, 'work', { status: 'needs you', detail: 'asks for an answer' });
  expect((await send('y', 1)).stderr).toContain('could answer that by accident');
  const terminal = box.terminal('klique attach work');
  await terminal.sees('Delete it?');
  terminal.type('do stty -echo; echo answered');
  await terminal.sees(/^answered/m);
  terminal.press('C-q');
  await terminal.sees('[exit 0]');
  await becomes(box, 'work', { status: 'ready' });

  box.tmux('copy-mode', '-t', paneOf(instance));
  await send('-x $(touch ran) #{pane_id} C-c Enter;\nsecond \x03\x1b[201~line;');
  expect((await hasLines(box, 'heard', 5)).slice(3)).toEqual([
    '-x $(touch ran) #{pane_id} C-c Enter;',
    'second \\x03\\x1b[201~line;',
  ]);
  await becomes(box, 'work', { status: 'ready' });
  expect((await box.expectExit(0, 'diff', 'work')).stdout).toMatch(/^-sample\n\+new$/m);
  expect((await box.expectExit(0, 'ls')).stdout).toBe('work  ready  +4 -1  klique/work\n');

  await send('do sleep 0.5; echo last > last.txt; exit 3');
  await engineLeaves(box);
  expect((await box.status()).instances).toMatchObject([
    { status: 'exited', detail: 'Its agent exited with status 3.', added: 5, removed: 1 },
  ]);
  expect((await send('anyone?', 1)).stderr).toContain('is not running');
  expect(linesOf(box, 'starts')).toHaveLength(1);
});

test('Enter is not pressed on a dialog that opens under the paste', async () => {
  const box = listening({ config: HOOKED });
  const tmux = join(inject('tools'), 'tmux');
  const marks = `BOX=${box.root}; . $BOX/library.sh`;
  box.write(
    '../bin/tmux',
    `#!/bin/sh\n${marks}\n${tmux} "$@" || exit\ncase "$*" in *paste-buffer*) mark pasted; await asked ;; esac\n`,
  );
  const instance = await make(box, 'busy', '--profile', 'hooked');
  await pidOf(box, instance);
  const type = (line) => box.tmux('send-keys', '-t', paneOf(instance), line, 'Enter');
  type('do await pasted; event PermissionRequest Bash; mark asked');
  await hasLines(box, 'heard', 1);
  expect((await box.expectExit(1, 'send', 'busy', 'hello')).stderr).toContain('pasted and not submitted');
  type(' by hand');
  expect((await hasLines(box, 'heard', 2))[1]).toBe('hello by hand');
});

test('a count of lines that takes long holds up neither a prompt nor the status', async () => {
  const box = listening({ files: { '.gitattributes': '*.big filter=slow\n' } });
  box.git('config', 'filter.slow.clean', `BOX=${box.root}; . $BOX/library.sh; mark counting; await counted; cat`);
  await make(box, 'large');
  await box.expectExit(0, 'send', 'large', 'do seq 2 > data.big');
  await box.marked('counting');
  await box.expectExit(0, 'send', 'large', 'do printf "Go on? [y/n] "');
  await becomes(box, 'large', { status: 'needs you', added: 0 });
  box.mark('counted');
  await becomes(box, 'large', { added: 2 });
});

test('agents outlive a killed engine, and come back after a power cut and after an orderly shutdown', async () => {
  const box = listening();
  const instance = await make(box, 'alive', '--prompt', 'begin');
  let pid = await pidOf(box, instance);
  await make(box, 'resting');
  await box.expectExit(0, 'instance', 'pause', 'resting');
  box.write(join(instance.worktree, 'draft.txt'), 'draft\n');

  await box.killEngine();
  await box.expectExit(0, 'send', 'alive', 'still here');
  expect(await hasLines(box, 'heard', 1)).toEqual(['still here']);
  expect(await pidOf(box, instance)).toBe(pid);

  for (const isOrderly of [false, true]) {
    const { engine } = await box.status();
    // The supervisor leads the engine's process group.
    const supervisor = Number(execFileSync('ps', ['-o', 'ppid=', '-p', String(engine.pid)], { encoding: 'utf8' }));
    process.kill(-supervisor, 'SIGKILL');
    if (isOrderly) {
      process.kill(pid, 'SIGTERM');
      const isDead = () => box.tmux('display', '-p', '-t', paneOf(instance), '#{pane_dead}') === '1';
      await box.until('the pane to die', isDead);
    }
    process.kill(Number(box.tmux('display', '-p', '#{pid}')), 'SIGKILL');
    await box.until('everything to be gone', () => !isAlive(pid) && !isAlive(engine.pid));
    expect((await box.status()).instances.map(({ status }) => status)).toEqual(['exited', 'paused']);

    expect(await instances(box)).toMatchObject([
      { status: expect.stringMatching(/running|ready/) },
      { status: 'paused' },
    ]);
    pid = await pidOf(box, instance);
    expect(box.read('../argument')).toBe('');
  }
  expect(box.read(join(instance.worktree, 'draft.txt'))).toBe('draft\n');

  await box.expectExit(0, 'kill', 'alive');
  await engineLeaves(box);
  expect(box.tmux('list-sessions')).toBe('');
});

test('a hostile title is only a title', async () => {
  const box = listening();
  const titles = {
    '--help': ['--help', 'klique/help'],
    '../../x; #(touch $BOX/ran) $(touch $BOX/ran);': [null, 'klique/x-touch-box-ran-touch-box-ran'],
    日本語の題: [null, 'klique/日本語の題'],
    '\x1b]0;\x07\n…': ['\\x1b]0;\\x07 …', 'klique/x1b-0-x07'],
    '...': [null, 'klique/instance'],
  };
  for (const [typed, [title, branch]] of Object.entries(titles)) {
    const { stdout } = await box.expectExit(0, 'new', '--', typed);
    const instance = await instanceNamed(box, title ?? typed);
    expect(instance.branch).toBe(branch);
    expect(instance.worktree.startsWith(box.home.instance(instance.id))).toBe(true);
    const terminal = box.terminal(/Enter it with: (.+)/.exec(stdout)[1]);
    await terminal.sees('listening as');
    await terminal.sees(instance.title);
    await box.expectExit(0, 'kill', '--', typed);
  }
  expect(await instances(box)).toEqual([]);
  expect(existsSync(join(box.root, 'ran'))).toBe(false);
});

test('bad input is refused with its reason, and makes nothing', async () => {
  const box = listening();
  const results = await Promise.all([box.klique('new', 'taken'), box.klique('new', 'taken')]);
  expect(results.map(({ code }) => code).sort()).toEqual([0, 2]);
  const refusals = [
    [2, ['new', ' '], 'a title of 1 to 200'],
    [2, ['new', 'x'.repeat(201)], 'a title of 1 to 200'],
    [2, ['new', 'x', '--profile', 'nope'], 'no profile "nope"'],
    [2, ['new', 'x', '--base', 'nope'], 'names no commit'],
    [2, ['new', 'x', '-p', 'nope'], 'was not found on PATH'],
    [2, ['send', 'taken', ' '], 'The prompt is empty'],
    [2, ['kill', 'nope'], 'There are: "taken"'],
    [1, ['instance', 'resume', 'taken'], 'is running already'],
  ];
  for (const [code, args, reason] of refusals) expect((await box.expectExit(code, ...args)).stderr).toContain(reason);
  box.configure({ default_program: 'listener', branch_prefix: 'a b/' });
  expect((await box.expectExit(2, 'new', 'x')).stderr).toContain('"branch_prefix"');
  expect(await instances(box)).toHaveLength(1);
  expect(box.git('branch', '--format=%(refname:short)')).toBe('klique/taken\nmain');
});

test("on a terminal a repository's commands wait for the person's consent, and a failed set-up can be tried again", async () => {
  const setup = ['echo ran >> "$BOX/set-up"; test -e "$BOX/marks/mended"'];
  const box = listening({ files: { '.klique/config.json': JSON.stringify({ setup }) } });

  const terminal = box.terminal('klique new x; klique new x --prompt begin');
  await terminal.sees(/Set-up: echo ran[\s\S]*\[y\/N\]/);
  terminal.type('n');
  await terminal.sees(/Nothing was done[\s\S]*\[y\/N\]/);
  expect(linesOf(box, 'set-up')).toEqual([]);
  terminal.type('y');
  await terminal.sees('[exit 1]');
  expect(await instanceNamed(box, 'x')).toMatchObject({ status: 'exited', detail: expect.stringContaining('set-up') });
  expect(linesOf(box, 'set-up')).toHaveLength(1);

  box.mark('mended');
  await box.expectExit(0, 'instance', 'resume', 'x');
  await pidOf(box, await instanceNamed(box, 'x'));
  expect(box.read('../argument')).toBe('begin');
});

test("in a script, a repository's commands are printed before they run", async () => {
  const box = listening({ files: { '.klique/config.json': JSON.stringify({ setup: ['touch "$BOX/set-up"'] }) } });
  expect((await box.expectExit(0, 'new', 'x')).stdout).toMatch(/Set-up: touch[\s\S]*Made "x"/);
  expect(box.read('../set-up')).toBe('');
});

test("a task's id wins over an instance of the same name, which its branch still names", async () => {
  const box = testBox({ config: { reviews: [] } });
  await box.expectExit(0, 'run', '--yes');
  await box.expectExit(0, 'new', '1', '-p', 'sh -c "touch mine.txt; cat"');
  expect((await box.expectExit(0, 'diff', '1')).stdout).toContain('task-1.txt');
  await box.until('its file', async () => (await box.klique('diff', 'klique/1')).stdout.includes('mine.txt'));
});

test('a conversation outlives a resumed agent that leaves with an error before any prompt', async () => {
  const box = listening({ config: { profiles: { hooked: { program: 'HOOKED=1 spy', adapter: 'gemini' } } } });
  box.program('spy', 'echo "$*" >> "$BOX/arguments"; exec listener');
  const instance = await make(box, 'talk', '--profile', 'hooked');
  const type = async (line) => {
    await pidOf(box, instance);
    box.tmux('send-keys', '-t', paneOf(instance), line, 'Enter');
    await becomes(box, 'talk', { status: 'exited' });
  };
  await type('do event BeforeAgent; event AfterTool; exit 0');
  await box.expectExit(0, 'instance', 'resume', 'talk');
  await type('do exit 1');
  await box.expectExit(0, 'instance', 'resume', 'talk');
  expect((await hasLines(box, 'arguments', 3)).map((line) => line.includes('--resume'))).toEqual([false, true, true]);
});
