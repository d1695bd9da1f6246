import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { planOf } from '../support/plans.ts';
import { openScreen } from '../support/screen.ts';

test('a deferred gate hides no progress on a terminal, and is answered on the screen or there', async () => {
  const box = testBox({
    plan: planOf(2),
    config: { reviews: [] },
    agent: { 'implementer 2': 'await go; work; complete' },
  });
  const terminal = await openScreen(box, {
    command: 'klique run --yes --gate deferred',
    first: '1/2 done, 1 to approve',
  });
  const screen = await openScreen(box);
  await screen.opensQuestion('waits for your approval', 'approve its commit', '+task 1, attempt 1');
  screen.press('Escape');
  await screen.seesNo('─ Question');
  screen.press('b');
  await screen.sees('Task 1 waits for your approval. Enter opens its question.');
  screen.press('Enter');
  await screen.sees('Esc later');
  await screen.answers('y');

  box.mark('go');
  await terminal.sees('Part 2 — committed, and waits for your approval');
  expect((await box.expectExit(0, 'status')).stdout).toMatch(/✓ 1 .*\n +\? 2 .*approve\?/);
});
