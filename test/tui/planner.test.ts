import { expect, test } from 'vitest';
import { PLAN } from '../support/box.ts';
import { briefOf, leftBehind, NEW, plannerBox } from '../support/planner.ts';
import { planOf } from '../support/plans.ts';
import { openScreen } from '../support/screen.ts';

test('a planner has a row and a pane, is attached to and answered, and leads to its plan', async () => {
  const box = plannerBox(
    `if [ $N = 1 ]; then echo reading the code; read -r word; report blocked --issue "Which $word?"; else put good; complete; fi`,
    { files: { [PLAN]: planOf(1) } },
  );
  const screen = await openScreen(box, { width: 80, height: 24 });
  const command = box.klique('plan', 'new', 'parts');
  await screen.sees(/● Planner · parts +planning/);
  await screen.selects('T1');
  screen.press('g');
  await screen.sees('reading the code');
  screen.press('Enter');
  await screen.sees('Ctrl-Q detaches');
  screen.write('doors\r');
  await screen.sees('doors');
  screen.press('C-q');

  await screen.opensQuestion(`The planner of ${NEW} asks`, 'Which doors?');
  expect((await command).code).toBe(3);
  screen.write('rThe blue ones');
  await screen.sees('The blue ones');
  screen.press('Enter');
  await screen.sees(/✓ Planner · parts +written/);
  expect(briefOf(box, 2)).toContain('The blue ones');
  screen.press('Enter');
  await screen.sees('PR 2: Second');
  await screen.selects('T1');
});

test('X stops the selected planner', async () => {
  const box = plannerBox('mark working; hang');
  const command = box.klique('plan', 'new', 'parts');
  await box.marked('working');
  const screen = await openScreen(box);
  await screen.selects('Planner · parts');
  screen.write('Xy');
  await command;
  expect(leftBehind(box)).toEqual([]);
  await screen.sees('No plan and no instance.');
});
