import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { plannerBox } from '../support/planner.ts';
import { planOf } from '../support/plans.ts';
import { openScreen } from '../support/screen.ts';

const SMALL = { width: 80, height: 24 };

async function refuses(screen, keys, why) {
  for (const key of keys) {
    screen.press(key);
    await screen.sees(why);
    screen.press('1');
    await screen.seesNo(why);
  }
}

test("on a planner's row, no key steers another plan", async () => {
  const box = plannerBox("report blocked --issue 'Which?'", { plan: planOf(1) });
  await box.expectExit(3, 'plan', 'new', 'parts');
  const screen = await openScreen(box, SMALL);
  screen.press('g');
  await screen.selects('Planner');

  await refuses(screen, 'RQpet', 'This is a planner.');

  expect(box.runs()).toEqual([]);
});

test("a review's row offers nothing that only a plan can do", async () => {
  const box = testBox({ plan: null, agent: { 'spec-reviewer': 'mark reading; hang' } });
  box.git('switch', '-qc', 'feature');
  box.write('a.txt', '1\n');
  box.commitAll('Work');
  await box.expectExit(0, 'review', 'feature', '--yes', '--detach');
  await box.marked('reading');
  const screen = await openScreen(box, SMALL);
  await screen.selects('feature');

  expect(screen.text()).not.toContain('waive');
  await refuses(screen, 'tbD', 'Nothing in a review is moved by hand.');
  await refuses(screen, 'QFYe', 'not for a review');
  screen.press('X');
  await screen.sees('It ends now, without a pass.');
});

test('the final review is called that, and a finished plan is not said to be queued', async () => {
  const box = testBox({
    plan: planOf(2),
    config: { final_review: true, reviews: [] },
    agent: { 'final-reviewer': 'mark reading; hang' },
  });
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('reading');
  const screen = await openScreen(box, SMALL);
  await screen.selects('Final review');

  screen.press('b');
  await screen.sees('Send the final review back');
  screen.press('Escape');
  await screen.seesNo('Send the final review back');
  screen.press('t');
  await screen.sees('The final review: waived.');
  await box.until('the run to finish', () => box.runs()[0].mode === 'finished');
  await screen.sees('finished');
  await refuses(screen, 'Q', 'No task is left to run.');
});

test('no key answers a question while the terminal is too small to show it', async () => {
  const box = testBox();
  const { id } = await box.question();
  const screen = await openScreen(box, { width: 120, height: 40 });
  await screen.opensQuestion('go ahead');
  screen.resize(80, 6);
  await screen.sees('klique needs at least');

  screen.press('y', 'q');

  await screen.terminal.sees('[exit 0]');
  expect((await box.status()).questions).toMatchObject([{ id, kind: 'start' }]);
});
