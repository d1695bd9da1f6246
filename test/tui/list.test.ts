import { renameSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { enginePid } from '../../src/client/connection/connection.ts';
import { PLAN, testBox } from '../support/box.ts';
import { plan, planOf, task } from '../support/plans.ts';
import { openScreen } from '../support/screen.ts';

const PHASES = plan('## Phase 1: Base', task(1), '## Phase 2: Middle', task(2), task(3), '## Phase 3: Top', task(4));

test('the list opens at the first unfinished group, and folds, searches and crosses to the instances', async () => {
  const box = testBox({ plan: PHASES, config: { reviews: [] } });
  box.program('idle', 'hang');
  await box.expectExit(0, 'run', '--yes', '--task', '1');
  await box.expectExit(0, 'new', 'side job', '-p', 'idle');
  const screen = await openScreen(box);
  await screen.sees(/side job +ready/);
  const below = ['▸ Phase 3: Top 0/1', '─'.repeat(39), '● side job ready'];
  const middle = ['▼ Phase 2: Middle 0/2', 'T2: Part 2 planned', '○ T3: Part 3 planned'];
  await screen.lists('▸ Phase 1: Base 1/1', ...middle, ...below);
  await screen.selects('T2');
  expect(screen.text({ colours: true })).toMatch(/\[2m.{0,20}▸.{0,30}Phase 3/);

  screen.press('Left');
  await screen.lists('▸ Phase 1: Base 1/1', '▸ Phase 2: Middle 0/2', ...below);
  screen.press('k', 'Right');
  await screen.lists('▼ Phase 1: Base 1/1', '✓ T1: Part 1 done', '▸ Phase 2: Middle 0/2', ...below);
  screen.write('jjjj');
  await screen.selects('side job');
  screen.press('Up');
  await screen.selects('Phase 3');

  screen.write('/t3: PA');
  await screen.lists('▼ Phase 2: Middle 0/2', '○ T3: Part 3 planned');
  screen.press('Enter', 'Left');
  await screen.sees('Nothing folds during a search.');
  // Escape with a key right behind it is two keys, not Alt-k.
  screen.write('\x1bk');
  await screen.lists('▼ Phase 1: Base 1/1', '✓ T1: Part 1 done', ...middle, ...below);
  await screen.selects('T2');
  screen.write('/nothing like it');
  await screen.sees('Nothing matches.');
  screen.write('\x1bG');
  await screen.selects('side job');
});

test('the help lists the keys, and a key that cannot act says why', async () => {
  const screen = await openScreen(testBox({ plan: planOf(2) }), { width: 80, height: 24 });
  const reasons = [
    ['b', 'Task 1 has not been started.'],
    ['p', 'The plan is not running.'],
    ['o', 'No question is open.'],
    ['c', 'This key is for ad-hoc instances.'],
    [']', 'This tab has no files or sections.'],
    ['j\r', 'Task 2 waits for task 1.'],
    ['gt', 'Select a task first.'],
  ];
  for (const [keys, why] of reasons) {
    screen.write(keys);
    await screen.sees(why);
  }
  screen.press('?');
  await screen.sees('go to the next open question');
  screen.press('PageDown', 'PageDown');
  await screen.sees('new instance, with a prompt');
  screen.press('p');
  await screen.sees('The plan is not running.');
  screen.write('?\x1bj');
  await screen.selects('T1');
});

test('a scroll key in one burst with a move and a change of tab scrolls what they lead to', async () => {
  const body = Array.from({ length: 60 }, (_, index) => `Line ${index}.`).join('\n');
  const box = testBox({ plan: plan(task(1), task(2, { body })) });
  const screen = await openScreen(box);
  screen.write('3jJJ');
  await screen.sees(/ 3–38 of \d+/);
  // One that is still starting would write into the folder while that is removed.
  await box.until('an engine', () => enginePid(box.home));
});

test('with no plan it lists instances, and a plan that appears, changes, moves and goes is followed', async () => {
  const box = testBox({ plan: null });
  box.program('idle', 'hang');
  const screen = await openScreen(box);
  await screen.sees('Nothing is here yet.');
  screen.press('R');
  await screen.sees('There is no plan with tasks');
  await box.expectExit(0, 'new', 'side job', '-p', 'idle');
  await screen.selects('side job');

  box.write(PLAN, planOf(1));
  await screen.sees('T1: Part 1');
  await screen.selects('side job');
  box.write(PLAN, plan(task(2), task(3)));
  await screen.sees('T3: Part 3');
  expect(screen.text()).not.toMatch(/Part 1|stale/);
  box.write(PLAN, '# Half written\n');
  await screen.sees(/^ klique .*no tasks/);
  expect(screen.text()).toContain('T3: Part 3');

  box.write(PLAN, plan(task(7)));
  renameSync(`${box.repo}/${PLAN}`, `${box.repo}/docs/plans/moved.md`);
  await screen.sees('T7: Part 7');
  rmSync(`${box.repo}/docs/plans/moved.md`);
  await screen.sees('─ Instances ─');
});

test('an edit of a plan that is running, or stopped, adds tasks and marks removed ones stale', async () => {
  const box = testBox({ plan: planOf(2), config: { reviews: [] }, agent: { 'implementer 2': 'mark two; hang' } });
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('two');
  const screen = await openScreen(box);
  box.write(PLAN, plan(task(2), task(3)));
  const stale = ['▼ No longer in the plan 1/1', '✓ T1: Part 1 stale'];
  const second = '● T2: Part 2 implement';
  await screen.lists('▼ Tasks 0/2', second, '└ implementer · agent running', '○ T3: Part 3 planned', ...stale);
  await box.expectExit(0, 'stop');
  box.write(PLAN, plan(task(2), task(3), task(4)));
  await screen.lists('▼ Tasks 0/3', second, '○ T3: Part 3 planned', '○ T4: Part 4 planned', ...stale);
});

test('S switches to another plan, and W to another repository and back', async () => {
  const box = testBox({ files: { 'docs/plans/別の計画の名前はとても長いのです.md': plan(task(8)) } });
  box.write('../other/docs/plans/far.md', plan(task(9)));
  box.git('init', '-q', '../other');
  const screen = await openScreen(box);
  const [first, second] = screen.text().includes('T1:') ? ['T1:', 'T8:'] : ['T8:', 'T1:'];
  screen.press('S');
  await screen.sees(/別の計画の名前はとても長いのです\.md +1 task/);
  screen.press('j', 'Enter');
  await screen.selects(second);

  screen.write('Wj\r../nowhere\r');
  await screen.sees('is not in a git repository');
  screen.write('\x15../other\r');
  await screen.selects('T9:');
  await screen.sees('klique  other');
  screen.write('Wj\r');
  await screen.selects(first);
});

test('a click selects, folds and switches tab, the wheel moves and scrolls, and a click beside a dialog picks nothing', async () => {
  const body = Array.from({ length: 60 }, (_, index) => `Line ${index}.`).join('\n');
  const box = testBox({
    plan: plan('## Phase 1: Base', task(1), task(2, { body }), '## Phase 2: Top', task(3)),
  });
  const screen = await openScreen(box);
  screen.click(screen.find('▸'));
  await screen.sees('T3: Part 3');
  screen.click(screen.find('T1: Part 1'));
  await screen.selects('T1');
  screen.wheel('down', { x: 5, y: 20 });
  await screen.selects('T2');
  screen.click(screen.find('3 Task'));
  await screen.sees(/ 1–36 of \d+/);
  screen.wheel('down', { x: 80, y: 20 });
  await screen.sees(/ 4–39 of \d+/);

  screen.press('W');
  await screen.sees('another…');
  const choice = screen.find('another…');
  screen.click({ ...choice, x: 2 });
  screen.press('j');
  await screen.sees(/7m(.\[\d+m)*another…/, { colours: true });
  screen.click(choice);
  await screen.sees('Open a repository');
});
