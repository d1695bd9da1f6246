import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';
import { planOf } from '../support/plans.ts';
import { isAlive } from '../support/until.ts';

const WAITS = 'work; mark working; await go; complete';

test('pause lets the current stage finish and starts no other', async () => {
  const box = testBox({ agent: { implementer: WAITS } });
  const run = box.klique('run', '--yes');
  await box.marked('working');
  await box.expectExit(0, 'pause');
  box.mark('go');
  expect(await run).toMatchObject({ code: 1, stdout: expect.stringContaining('The run is paused') });
  expect((await box.tasks())[0]).toMatchObject({ phase: 'verifying', last_verify_result: null });
  await box.expectExit(0, 'run');
  expect(box.calls()).toEqual(['implementer 1', 'spec-reviewer 1', 'quality-reviewer 1']);
});

test('stop ends the agent and keeps its work, and then no process is left', async () => {
  const box = testBox({ agent: { 'implementer 1 1': WAITS } });
  const run = box.klique('run', '--yes');
  const agent = await box.marked('working');
  const { engine } = await box.status();
  await box.expectExit(0, 'stop');
  expect(isAlive(agent)).toBe(false);
  expect((await run).code).toBe(1);
  await box.until(
    'the engine and tmux to leave',
    () => !isAlive(engine.pid) && box.tmux('display', '-p', '#{pid}') === '',
  );
  expect((await box.expectExit(0, 'diff')).stdout).toContain('+task 1, attempt 1');

  await box.expectExit(0, 'run');
  expect(box.brief('implementer 1 2')).toContain('interrupted');
  expect(box.git('show', `${BRANCH}:task-1.txt`)).toBe('task 1, attempt 1\ntask 1, attempt 2');
  expect((await box.expectExit(0, 'diff', '1', '--stat')).stdout).toContain('task-1.txt | 2 ++');
});

test('Ctrl-C and --detach leave the run going', async () => {
  const box = testBox({ agent: { implementer: WAITS } });
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('working');
  const terminal = box.terminal('klique run');
  await terminal.sees('0/1 done · Task 1: the implementer is working');
  terminal.press('C-c');
  await terminal.sees(/klique stop[\s\S]*\[exit 130\]/);
  box.mark('go');
  await box.until('the commit', async () => (await box.tasks())[0].commit);
});

describe('on a terminal', () => {
  test('run asks its questions in place, and keys typed beforehand answer nothing', async () => {
    const box = testBox({ agent: { 'implementer 1 1': WAITS } });
    const terminal = box.terminal('klique run');
    await terminal.sees('yes / no >');
    terminal.press('Enter');
    await terminal.sees('Type one of: yes, no.');
    terminal.type('y');
    await terminal.sees('the implementer is working');
    terminal.type('yes');
    box.mark('go');

    await terminal.sees('yes / auto / comment >');
    terminal.type('comment');
    await terminal.sees('Your words:');
    terminal.type('add a test');
    await terminal.sees(/You answered q2 with comment[\s\S]*q3[\s\S]*yes \/ auto \/ comment >/);
    expect(box.brief('implementer 1 2')).toContain('add a test');
    expect(terminal.screen().match(/^\? q\d/gm)).toEqual(['? q1', '? q2', '? q3']);

    // An answer from elsewhere withdraws the prompt.
    await box.answer('yes');
    await terminal.sees(/pr \/ merge \/ keep >/);
    await box.answer('keep');
    await terminal.sees(/All tasks complete\. 1 task implemented\.[\s\S]*\[exit 0\]/);
  });

  test('Ctrl-C leaves the start question open, and declining it exits 1', async () => {
    const box = testBox();
    const first = box.terminal('klique run', { width: 60 });
    await first.sees(/in a worktree\n {10}of its own[\s\S]*yes \/ no >/);
    first.press('C-c');
    await first.sees(/The run waits for your answer[\s\S]*\[exit 130\]/);
    const terminal = box.terminal('klique run');
    await terminal.sees('yes / no >');
    terminal.type('no');
    await terminal.sees(/Not started[\s\S]*\[exit 1\]/);
  });
});

test('klique task moves a task by hand, and the history records it', async () => {
  const box = testBox({
    plan: planOf(3),
    agent: { 'implementer 1 1': 'work; mark implementing; hang', 'spec-reviewer 1': 'mark "reviewing-$N"; hang' },
  });
  const run = box.klique('run', '--yes');
  await box.marked('implementing');
  expect((await box.expectExit(2, 'task', 'advance', '2')).stderr).toContain('blocked by Task 1');
  expect((await box.expectExit(2, 'task', 'skip', '9')).stderr).toContain('Its tasks are 1, 2, 3');
  await box.expectExit(0, 'task', 'done', '2');
  await box.expectExit(0, 'task', 'advance', '1');
  await box.marked('reviewing-1');
  await box.expectExit(0, 'task', 'back', 'T1', '--text', 'handle the empty case');
  await box.marked('reviewing-2');
  await box.expectExit(0, 'task', 'retry', '1');
  await box.marked('reviewing-3');
  await box.expectExit(0, 'task', 'advance', '1');

  expect((await run).code).toBe(0);
  expect(box.brief('implementer 1 2')).toContain('handle the empty case');
  expect(box.calls()).not.toContain('implementer 2');
  expect(box.commits()).toHaveLength(3);
  expect((await box.tasks()).map(({ overrides }) => overrides)).toEqual([
    ['spec reviewer waived'],
    ['marked done by hand'],
    [],
  ]);
  expect(await box.log('1')).toMatch(/"advance"[\s\S]*"back"[\s\S]*"retry"[\s\S]*"advance"/);
  expect((await box.expectExit(2, 'task', 'reset', '1')).stderr).toContain('is committed');
});

describe('the engine', () => {
  test('is single when many clients start one plan at once', async () => {
    const box = testBox({ plan: planOf(2), config: { reviews: [] } });
    const results = await Promise.all(Array.from({ length: 6 }, () => box.klique('run', '--yes')));
    expect(results.map(({ code, stderr }) => `${code}${stderr}`)).toEqual(Array(6).fill('0'));
    expect(box.calls()).toEqual(['implementer 1', 'implementer 2']);
  });

  test('leaves agents running when it is stopped, and one of another version takes them over', async () => {
    const box = testBox({ agent: { implementer: WAITS } });
    const run = box.klique('run', '--yes');
    const agent = await box.marked('working');
    await box.expectExit(0, 'engine', 'stop');
    expect(await run).toMatchObject({ code: 1, stderr: expect.stringContaining('The engine was stopped') });
    expect((await box.status()).engine).toEqual({ pid: null });
    await box.expectExit(0, 'run', '--detach');
    const { pid } = (await box.status()).engine;

    const other = join(box.root, 'other');
    cpSync(inject('dist'), other, { recursive: true, filter: (path) => !path.endsWith('/cache') });
    for (const file of readdirSync(other)
      .filter((name) => name.endsWith('.js'))
      .map((name) => join(other, name))) {
      box.write(file, box.read(file).replace(/"(\d+\.\d+\.\d+)\+[0-9a-f]{12}"/, '"$1+another"'));
    }
    const resumed = box.kliqueWith({ bin: join(other, 'klique.js') }, 'run');
    await box.until('the old engine to go', () => !isAlive(pid));
    expect(isAlive(agent)).toBe(true);
    box.mark('go');
    expect((await resumed).code).toBe(0);
    expect(box.calls()).toEqual(['implementer 1', 'spec-reviewer 1', 'quality-reviewer 1']);
  });

  test('makes its socket again when that is removed, and leaves when its whole folder is', async () => {
    const box = testBox();
    await box.question();
    const { pid } = (await box.status()).engine;
    rmSync(box.home.engineSocket);
    await box.until('the socket', async () => (await box.status()).engine.pid === pid);
    box.tmux('kill-server');
    rmSync(box.home.folder, { recursive: true });
    await box.until('the engine to leave', () => !isAlive(pid));
  });

  test('works with a long KLIQUE_HOME, and odd characters in both paths', async () => {
    const box = testBox({
      homeName: `${'long '.repeat(20)}#S 'é;`,
      repoName: "my #{repo} 'ü'",
      agent: { implementer: 'work; report complete' },
    });
    await box.expectExit(0, 'run', '--yes');
    expect(box.commits()).toHaveLength(1);
    expect(existsSync(box.home.sockets) && !box.home.sockets.startsWith(box.home.folder)).toBe(true);
  });
});
