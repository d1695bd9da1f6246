import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PLAN, testBox } from '../support/box.ts';
import { pushAsOther, sections, subjects, withForge } from '../support/deliveries.ts';
import { plan, planOf, task } from '../support/plans.ts';
import { cutPower } from '../support/power-cut.ts';

const pathOf = (name) => `docs/plans/${name}.md`;
const FILES = { [pathOf('a')]: plan(task(1)), [pathOf('b')]: plan(task(2)), [pathOf('c')]: plan(task(3)) };
const THREE = { plan: null, files: FILES, config: { reviews: [] } };
const BLOCKED = "report blocked --issue 'Which colour?'";

const queueOf = async (box) => JSON.parse((await box.expectExit(0, 'queue', 'list', '--json')).stdout).queue;
const modesOf = (box) => box.runs().map(({ topic, mode }) => `${topic} ${mode}`);
const untilModes = (box, ...modes) => box.until(modes.join(), () => modesOf(box).join() === modes.join());

describe('the queue', () => {
  test('finishes three plans through a killed engine, with the second blocked and answered later', async () => {
    const agent = { 'implementer 1': 'mark first; await go; work; complete', 'implementer 2 1': BLOCKED };
    const box = testBox({ ...THREE, agent });
    const { stdout } = await box.expectExit(3, 'queue', 'add', 'a', 'b', 'c');
    expect(stdout).toContain('it starts when its turn comes, from main as it then is');
    expect(stdout).toMatch(/Gates +none/);
    for (const id of ['q1', 'q2', 'q3']) await box.answer(id, 'yes');
    await box.marked('first');
    expect((await queueOf(box)).map(({ position, text }) => [position, text])).toEqual([
      [null, '0/1 done, running'],
      [1, `0/1 done, queued: starts after ${pathOf('a')}`],
      [2, `0/1 done, queued: starts after ${pathOf('b')}`],
    ]);

    box.write('later.txt', 'later\n');
    box.commitAll('Later');
    await box.killEngine();
    box.mark('go');
    await untilModes(box, 'a finished', 'b running', 'c finished');
    await box.answer('retry', '--text', 'Blue.');
    await untilModes(box, 'a finished', 'b finished', 'c finished');

    expect(box.calls()).toEqual(['implementer 1', 'implementer 2', 'implementer 3', 'implementer 2']);
    const parents = ['a', 'b', 'c'].map((name) => box.git('log', '-1', '--format=%s', `klique/${name}^`));
    expect(parents).toEqual(['Start', 'Later', 'Later']);
    expect(await queueOf(box)).toEqual([]);
  });

  test('holds back only the plans that stand on one that waits for the person', async () => {
    const box = testBox({ ...THREE, agent: { 'implementer 1 1': BLOCKED } });
    await box.expectExit(0, 'queue', 'add', 'a', 'b', '--stack', '--yes');
    await box.expectExit(0, 'queue', 'add', 'c', '--yes');
    await untilModes(box, 'a running', 'b queued', 'c finished');
    expect((await box.expectExit(3, 'run', 'b')).stdout).toContain(`stands on ${pathOf('a')}, which does not go on`);
    expect((await box.expectExit(2, 'queue', 'remove', 'a')).stderr).toContain('It has started.');

    await box.answer('retry');
    await box.expectExit(0, 'run', 'b');
    expect([box.commits('klique/b'), box.commits('klique/c')]).toEqual([
      ['feat: part 1', 'feat: part 2'],
      ['feat: part 3'],
    ]);
  });

  test('does not stack on a plan that has ended with sections still to build', async () => {
    const box = testBox({ ...THREE, plan: sections(1, 1) });
    await box.expectExit(0, 'queue', 'add', PLAN, 'c', '--stack', '--yes', '--after-pr', 'stop');
    await untilModes(box, 'sample finished', 'c queued');
    await box.expectExit(3, 'run', 'c');
    await box.expectExit(0, 'run', PLAN, '--yes');
    await box.expectExit(0, 'run', 'c');
    expect(box.commits('klique/c')).toEqual(['feat: part 1', 'feat: part 2', 'feat: part 3']);
  });

  test('goes on in its order after a reboot, with one klique run', async () => {
    const box = testBox({ ...THREE, agent: { 'implementer 1 1': 'mark first; hang' } });
    await box.expectExit(0, 'queue', 'add', 'a', 'b', 'c', '--yes');
    await box.marked('first');
    await cutPower(box);
    await box.expectExit(0, 'run', 'c');
    expect(box.calls()).toEqual(['implementer 1', 'implementer 1', 'implementer 2', 'implementer 3']);
    expect(modesOf(box)).toEqual(['a finished', 'b finished', 'c finished']);
  });

  test('stacks pull requests, restacks after a squash below, and starts from what the forge has by then', async () => {
    const { box, forge } = await withForge({
      ...THREE,
      agent: { 'implementer 2': 'mark second; await go; work; complete' },
    });
    await box.expectExit(0, 'queue', 'add', 'a', 'b', '--stack', '--yes', '--open-pr');
    await box.expectExit(0, 'queue', 'add', 'c', '--yes');
    await box.marked('second');
    const theirs = pushAsOther(box, 'main', 'theirs.txt', 'theirs\n');
    box.mark('go');
    await box.expectExit(0, 'run', 'c');
    const pulls = () => forge.pulls.map(({ state, head, base }) => `${state} ${head} ${base}`);
    expect(pulls()).toEqual(['open klique/a main', 'open klique/b klique/a']);
    expect(box.git('rev-parse', 'klique/c^')).toBe(theirs);

    forge.merge(1, { style: 'squash' });
    await box.expectExit(0, 'sync', 'b');
    expect(pulls()[1]).toBe('open klique/b main');
    expect(subjects(forge, 'klique/b')).toEqual(['feat: part 2']);
  });

  test('refuses what would go wrong in the night, and forgets a plan that is taken off', async () => {
    const files = { ...FILES, [pathOf('empty')]: '# Nothing\n' };
    const { box } = await withForge({ ...THREE, files, agent: { implementer: 'mark first; hang' } });
    const refusal = async (...args) => (await box.expectExit(2, 'queue', ...args)).stderr;
    expect(await refusal('add', 'a', pathOf('empty'), '--yes')).toContain('has no tasks');
    expect(await refusal('add', 'a', '--stack')).toContain('no plan before this one');
    expect(box.runs()).toEqual([]);

    await box.expectExit(0, 'queue', 'add', 'a', 'b', '--stack', '--yes');
    await box.marked('first');
    expect(await refusal('add', 'a')).toContain('is running already');
    expect(await refusal('add', 'c', '--stack', '--open-pr')).toContain('would have no base');
    await box.expectExit(0, 'queue', 'add', 'c', '--stack', '--yes');
    expect(await refusal('remove', 'b')).toContain(`${pathOf('c')} stands on ${pathOf('b')}`);
    await box.expectExit(0, 'queue', 'remove', 'b', 'c');
    expect([modesOf(box), readdirSync(box.home.path('runs')).length]).toEqual([['a running'], 1]);
  });
});

describe('a declined run', () => {
  test('leaves no trace', async () => {
    const box = testBox();
    await box.question();
    expect((await box.answer('no')).stdout).toMatch(/^\S+ +Not started\.\n$/);
    expect((await box.status()).plans).toEqual([]);
    expect([readdirSync(box.home.path('runs')), readdirSync(join(box.repo, '.git/klique/claims'))]).toEqual([[], []]);
    expect(existsSync(join(box.repo, PLAN))).toBe(true);
  });

  test('gives the plan its earlier run back, in the place that it had', async () => {
    const box = testBox({ plan: planOf(1), files: FILES, config: { reviews: [] } });
    await box.expectExit(0, 'run', PLAN, '--yes');
    await box.expectExit(0, 'run', 'b', '--yes');
    const before = box.runs();
    await box.expectExit(3, 'run', PLAN, '--fresh', '--branch', 'again');
    await box.answer('no');
    expect(box.runs()).toEqual(before);
  });
});
