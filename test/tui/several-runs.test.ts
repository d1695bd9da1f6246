import { utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { plan, task } from '../support/plans.ts';
import { openScreen } from '../support/screen.ts';

const titled = (title, ...ids) => plan(...ids.map((id) => task(id))).replace('Sample plan', title);

test('every run has a row that stays in view, its question can be answered, and keys steer the selected one', async () => {
  const box = testBox({
    plan: null,
    files: {
      'docs/plans/ancient.md': titled('Ancient', 1),
      'docs/plans/recent.md': titled('Recent', 1),
      'docs/plans/stuck.md': titled('Stuck', 70),
      'docs/plans/long/plan.md': titled('Long', ...Array.from({ length: 30 }, (_, index) => index + 1)),
    },
    config: { reviews: [] },
    agent: { 'implementer 70 1': 'report blocked --issue "Which door?"', 'implementer 2': 'mark second; hang' },
  });
  for (const name of ['ancient', 'recent']) await box.expectExit(0, 'run', name, '--yes');
  const twoDaysAgo = new Date(Date.now() - 48 * 3_600_000);
  utimesSync(box.home.run(box.runs()[0].id, 'run.json'), twoDaysAgo, twoDaysAgo);
  await box.expectExit(3, 'run', 'stuck', '--yes');
  await box.expectExit(0, 'run', 'long', '--yes', '--detach');
  await box.marked('second');

  const screen = await openScreen(box, { width: 80, height: 24 });
  await screen.selects('T2: Part 2');
  screen.write('G');
  const [stuck, long, recent] = [
    '▼ Stuck · stuck ? 0/1 waits for you',
    '▼ Long · long 1/30 running',
    '▸ Recent · recent 1/1 finished',
  ];
  await screen.lists(stuck, long, ...[27, 28, 29, 30].map((id) => `○ T${id}: Part ${id} planned`), recent);
  screen.press('p');
  await screen.sees('The plan is not running.');

  await screen.opensQuestion(/Question q\d+ · stuck/, 'Which door?');
  await screen.answers('r', 'Enter');
  await screen.sees(/Stuck · stuck +1\/1 finished/);
  await screen.selects('T70');

  screen.click(screen.find('Long · long'));
  screen.press('X');
  await screen.sees('Stop the run of long');
  screen.press('y');
  await screen.sees(/Long · long +1\/30 stopped/);
  expect(box.runs().map(({ mode }) => mode)).toEqual(['finished', 'finished', 'finished', 'stopped']);
});

test('a question in another repository shows in the header, and W leads to it', async () => {
  const box = testBox();
  box.git('clone', '-q', '.', '../other');
  const screen = await openScreen(box, { width: 80, height: 24 });
  expect((await box.kliqueWith({ cwd: `${box.root}/other` }, 'run')).code).toBe(3);
  await screen.sees('1 waiting elsewhere · W');
  screen.press('W');
  await screen.sees(/other +1 question/);
  screen.press('j', 'Enter');
  await screen.opensQuestion('Run 1 task');
  expect(screen.text()).not.toContain('elsewhere');
});

test('the queue is listed in its order, and Q takes a plan off it or adds one', async () => {
  const names = ['first', 'second', 'third', 'fourth'];
  const box = testBox({
    plan: null,
    files: Object.fromEntries(names.map((name, index) => [`docs/plans/${name}.md`, titled('Plan', index + 1)])),
    config: { reviews: [] },
    agent: { 'implementer 1': 'mark started; hang' },
  });
  await box.expectExit(0, 'queue', 'add', 'first', 'second', 'third', '--stack', '--yes');
  await box.marked('started');
  const screen = await openScreen(box);
  const running = ['▼ Plan · first 0/1 running', '● T1: Part 1 implement', '└ implementer · agent running'];
  await screen.lists(...running, '▸ Plan · second queued #1', '▸ Plan · third queued #2');

  screen.write('jjR');
  await screen.sees('The plan is queued, and starts on top of docs/plans/first.md');
  screen.write('Qy');
  await screen.sees('docs/plans/third.md stands on docs/plans/second.md');
  screen.write('\x1bjXy');
  await screen.lists(...running, '▸ Plan · second queued #1');

  screen.press('S');
  await screen.sees('Switch plan');
  screen.click(screen.find('docs/plans/fourth.md'));
  await screen.selects('T4');
  screen.press('Q');
  await screen.sees('it starts when its turn comes');
  await screen.answers('y');
  await screen.sees(/Plan · fourth +queued #2/);
  const { queue } = JSON.parse((await box.expectExit(0, 'queue', 'list', '--json')).stdout);
  expect(queue.map(({ path }) => path)).toEqual(['first', 'second', 'fourth'].map((name) => `docs/plans/${name}.md`));
});
