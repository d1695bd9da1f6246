import { existsSync, readdirSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { writeOneOffPlan } from '../../src/store/one-off-plans.ts';
import { testBox } from '../support/box.ts';
import { cloneOf, sections, withForge } from '../support/deliveries.ts';
import { plan, task } from '../support/plans.ts';
import { isAlive } from '../support/until.ts';

const [A, B, C] = ['a', 'b', 'c'].map((name) => `docs/plans/${name}.md`);
const FILES = { [A]: plan(task(1)), [B]: plan(task(2)), [C]: plan(task(3)) };
const QUICK = { plan: null, files: FILES, config: { reviews: [] } };
const HELD = { ...QUICK, agent: { 'implementer 1 1': 'mark first; await go; work; complete' } };
const parts = (...numbers) => numbers.map((number) => `feat: part ${number}`);

const said = async (box, code, ...args) => {
  const { stdout, stderr } = await box.expectExit(code, ...args);
  return stdout + stderr;
};
const modesOf = (box) => box.runs().map(({ topic, mode }) => `${topic} ${mode}`);
const untilFinished = (box) => box.until('all to finish', () => box.runs().every(({ mode }) => mode === 'finished'));

async function stackOf(...names) {
  const box = testBox(HELD);
  await box.expectExit(0, 'queue', 'add', ...names, '--stack', '--yes');
  await box.marked('first');
  return box;
}

describe('a stack whose plan below', () => {
  test('is stopped says so, and goes on when that plan is added again', async () => {
    const box = await stackOf('a', 'b');
    const stopped = await said(box, 0, 'stop', 'a');
    expect(stopped).toContain(`${B}: 0/1 done, queued: stands on ${A}, which does not go on without you`);
    expect(stopped).not.toContain('The queue goes on');
    expect(await said(box, 0, 'status')).toContain(`branch klique/b, from the branch of ${A}`);
    expect(await said(box, 3, 'run', 'b')).toContain(`To see to that one: klique run ${A}`);
    expect(await said(box, 0, 'run', '--dry-run')).toContain(`Run 1 task of ${A}`);

    await box.expectExit(0, 'queue', 'add', 'a');
    await untilFinished(box);
    expect(box.commits('klique/b')).toEqual(parts(1, 2));
  });

  test('gets a new run stands on that one, unless it is declined', async () => {
    const box = await stackOf('a', 'b');
    await box.expectExit(0, 'stop', 'a');
    await box.expectExit(0, 'task', 'reset', '1', '--plan', 'a');
    await box.expectExit(3, 'run', 'a', '--fresh', '--branch', 'declined');
    await box.answer('no');
    expect(await said(box, 3, 'run', 'b')).toContain('does not go on without you');
    await box.expectExit(0, 'run', 'a', '--fresh', '--branch', 'again', '--yes');
    await untilFinished(box);
    expect(box.git('rev-parse', 'klique/b^')).toBe(box.git('rev-parse', 'again'));
  });

  test('is taken off says what to do, and takes it back in its old place', async () => {
    const box = await stackOf('a', 'b', 'c');
    expect(await said(box, 0, 'stop', 'b')).toContain(`${C}: 0/1 done, queued: stands on a run of ${B} that is gone`);
    expect(await said(box, 3, 'run', 'c')).toContain(`Add that plan again, or take this one off: klique stop ${C}`);
    const { concerns } = JSON.parse(await said(box, 0, 'summary', 'c', '--json'));
    expect(concerns.map(({ command }) => command)).toEqual([`klique stop ${C}`]);

    await box.expectExit(0, 'queue', 'add', 'b', '--stack', '--yes');
    const { queue } = JSON.parse(await said(box, 0, 'queue', 'list', '--json'));
    expect(queue.map(({ path, stack_on }) => [path, stack_on])).toEqual([
      [A, null],
      [B, A],
      [C, B],
    ]);
    box.mark('go');
    await untilFinished(box);
    expect(box.commits('klique/c')).toEqual(parts(1, 2, 3));
  });

  test('has nothing left to build stands on the one under that', async () => {
    const box = testBox({ ...HELD, files: { ...FILES, [B]: '# List\n\n- [ ] Make one\n- [ ] Make two\n' } });
    await box.expectExit(0, 'queue', 'add', 'a', 'b', 'c', '--stack', '--yes', '--items');
    box.write(B, '# List\n\n- [x] Make one\n- [x] Make two\n');
    await box.until('the question', () => box.runs()[1].question);
    await box.answer('yes');
    box.mark('go');
    await untilFinished(box);
    expect(box.commits('klique/c')).toEqual(parts(1, 3));
  });

  test('is a finished klique do keeps that run from klique clean', async () => {
    const box = testBox(HELD);
    await box.expectExit(0, 'do', 'Lay the ground', '--yes', '--detach');
    await box.expectExit(0, 'queue', 'add', 'b', '--stack', '--yes');
    await box.expectExit(0, 'pause', 'b');
    box.mark('go');
    await box.until('the first to finish', () => box.runs()[0].mode === 'finished');
    expect(await said(box, 0, 'clean', '--yes', '--older-than', '0')).toContain(`${B} waits in the queue`);
    await box.expectExit(0, 'engine', 'stop');
    expect(await said(box, 0, 'queue')).toMatch(/paused\nklique run PLAN resumes one that is paused\.\n$/);
    await box.expectExit(0, 'run', 'b');
    expect(box.commits('klique/b')).toEqual(['Lay the ground', ...parts(2)]);
  });
});

test('a plan that waits in the queue is neither replaced nor added under a second name', async () => {
  const box = await stackOf('a', 'b');
  const before = box.runs()[1];
  for (const words of [['run'], ['queue', 'add']]) {
    for (const flags of [['--fresh'], ['--branch', 'other'], ['--base', 'klique/a']])
      expect(await said(box, 2, ...words, 'b', ...flags)).toContain(
        `To use ${flags[0]}, first: klique queue remove ${B}`,
      );
  }
  expect(box.runs()[1]).toEqual(before);
  box.git('mv', B, 'docs/plans/moved.md');
  for (const words of [['run'], ['queue', 'add']])
    expect(await said(box, 2, ...words, 'moved', '--yes')).toContain(`in the queue already, as ${B}`);
  expect(modesOf(box)).toEqual(['a running', 'b queued']);
});

test('queue add shows and checks its plans as they would stand on each other', async () => {
  const files = { ...FILES, 'docs/other/a.md': plan(task(4)), [C]: sections(1, 1) };
  const { box } = await withForge({ ...QUICK, files });
  expect(await said(box, 0, 'queue', 'add', 'a', 'b', '--stack', '--dry-run')).toContain(
    `klique/b, from the branch of ${A}`,
  );
  const refusals = [
    [['a', 'c', '--stack'], `A pull request of ${C} would have no base, since ${A} is not pushed.`],
    [[A, 'docs/other/a.md'], 'would both use klique/a'],
    ...['HEAD', '@', 'HEAD~0', 'HEAD@{0}'].map((base) => [
      ['b', '--base', base],
      `${base} may stand for something else`,
    ]),
  ];
  for (const [words, problem] of refusals)
    expect(await said(box, 2, 'queue', 'add', ...words, '--yes')).toContain(problem);
  expect(box.runs()).toEqual([]);

  await box.expectExit(0, 'run', A, '--yes');
  expect(await said(box, 0, 'queue', 'add', A, '--yes')).toMatch(/^\S+ +All tasks complete/);
});

test('klique do takes no bare file name, and makes one run of two commands at once', async () => {
  const box = testBox(HELD);
  expect(await said(box, 2, 'do', A, '--yes')).toContain(`To build it as a plan: klique run ${A}`);
  // This is what the second command has made by the time that the first one's run starts.
  const second = writeOneOffPlan(box.home, box.repo, { kind: 'do', title: 'Tidy', text: 'Tidy' });
  await box.expectExit(0, 'do', 'Tidy', '--yes', '--detach');
  const [{ name }] = box.runs();
  expect(await said(box, 2, 'run', second, '--yes')).toContain(`To follow it: klique run ${name}`);
  expect(box.runs()).toHaveLength(1);
});

test('a bare sync, fix or watch means the run with a pull request, after a review or a klique do', async () => {
  const { box } = await withForge({ ...QUICK, config: { verify: ['true'] } });
  await box.expectExit(0, 'run', 'b', '--yes', '--open-pr');
  for (const words of [
    ['review', 'klique/b'],
    ['do', 'Tidy'],
  ]) {
    await box.expectExit(0, ...words, '--yes');
    expect(await said(box, 0, 'sync')).toContain('klique/b is unchanged');
    expect(await said(box, 0, 'fix')).toContain('Nothing to fix');
    await box.expectExit(0, 'watch', '--yes', '--detach');
    expect(modesOf(box)[0]).toBe('b running');
    await box.expectExit(0, 'stop', 'b');
  }
  // Words of the person's own need no pull request, so they are about the last work.
  expect(await said(box, 0, 'fix', '--text', 'Say it better.')).toContain('Address feedback on klique/tidy-');
});

test('completion knows one-off plans, and those that can be taken off the queue', async () => {
  const box = testBox(HELD);
  await box.expectExit(0, 'do', 'Tidy', '--yes', '--detach');
  await box.expectExit(0, 'queue', 'add', 'c', 'b', '--yes');
  const names = async (line) => (await said(box, 0, 'complete', 'fish', '--', `klique ${line}`)).match(/^[^\t\n]+/gm);
  const [{ name }] = box.runs();
  for (const line of ['run ', 'summary ', 'diff --plan ', 'queue add a '])
    expect((await names(line)).sort()).toEqual([name, A, B, C]);
  expect(await names('queue remove ')).toEqual([C, B]);
});

test('klique clean --gone forgets the runs of a deleted checkout, ends their agents and keeps their files', async () => {
  const { box } = await withForge({ ...QUICK, agent: { 'implementer 1': 'work; mark first; hang' } });
  const { repo } = cloneOf(box, 'other');
  await box.expectExit(3, 'run', 'c');
  await box.expectExit(0, '-C', repo, 'queue', 'add', 'a', 'b', '--stack', '--yes');
  const agent = await box.marked('first');
  const { worktree } = JSON.parse(await said(box, 0, '-C', repo, 'status', 'a', '--json')).plans[0].deliveries[0];
  rmSync(repo, { recursive: true });
  const morning = async () => JSON.parse(await said(box, 0, 'summary', '--all', '--json'));
  await box.expectExit(0, 'clean', '--all', '--yes', '--older-than', '0');
  expect((await morning()).unreadable.map(({ cure }) => cure.split(': ').at(-1))).toEqual(
    Array(2).fill('klique clean --gone'),
  );

  expect(await said(box, 1, 'clean', '--gone')).toContain('klique clean --gone --yes removes 2 items');
  await box.expectExit(0, 'clean', '--gone', '--yes');
  expect(await morning()).toMatchObject({ unreadable: [], runs: [{ plan: C }] });
  expect([isAlive(agent), existsSync(`${worktree}/task-1.txt`)]).toEqual([false, true]);
  expect(readdirSync(box.home.path('runs'))).toEqual([box.runs()[0].id]);
});

test('a queued plan keeps its place when the commit that its base had is gone', async () => {
  const box = testBox(HELD);
  await box.expectExit(0, 'queue', 'add', 'a', '--yes');
  await box.marked('first');
  box.git('commit', '--allow-empty', '-qm', 'Oops');
  await box.expectExit(0, 'queue', 'add', 'b', '--stack', '--yes');
  box.git('reset', '-q', 'HEAD^');
  box.git('reflog', 'expire', '--expire=now', '--all');
  box.git('prune', '--expire=now');
  expect(await said(box, 0, 'run', 'b', '--detach')).toContain(`starts on top of ${A}`);
  box.mark('go');
  await untilFinished(box);
  expect(box.commits('klique/b')).toEqual(parts(1, 2));
});

test('Ctrl-C at the start question of a queued plan says that it waits for the answer', async () => {
  const terminal = testBox(QUICK).terminal('klique queue add a');
  await terminal.sees('yes / no >');
  terminal.press('C-c');
  await terminal.sees('[exit 130]');
  expect(terminal.screen()).toContain('The run waits for your answer.');
});
