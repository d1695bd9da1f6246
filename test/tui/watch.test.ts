import { expect, test } from 'vitest';
import { sections, withForge } from '../support/deliveries.ts';
import { openScreen } from '../support/screen.ts';

test('w starts a watch, and the screen, status and diff show each pull request', async () => {
  const { box, forge } = await withForge({
    plan: sections(2, 1),
    config: { watch_seconds: 0.05, final_review: false },
  });
  const says = async (...args) => (await box.expectExit(0, ...args)).stdout;
  await says('run', '--yes');
  expect((await says('diff', '--pr', '1', '--stat')).match(/task-\d/g)).toEqual(['task-1', 'task-2']);
  expect((await box.expectExit(2, 'diff', '--pr', '7')).stderr).toContain('Its sections are PR 1, 2');
  expect(await says('complete', 'fish', '--', 'klique diff --pr ')).toMatch(/^1\t.*\n2\t/);
  forge.status(1, { state: 'pending' });
  expect(await says('fix')).toMatch(/Nothing to fix so far.*Checks are still running on PR 1/s);
  expect(await says('status')).toMatch(/open: CI running \(as last seen.*klique watch/s);

  const screen = await openScreen(box);
  screen.press('2');
  await screen.sees(/2 files[\s\S]*task-2\.txt/);
  screen.press('w');
  await screen.sees('3/3 done, watching 2 pull requests');
  forge.status(1, { state: 'success' });
  forge.close(2);
  await screen.sees(/Step 1 +CI passed[\s\S]*Step 2 +closed/);
  await screen.sees('watching 1 pull request');
  expect(await says('status')).toMatch(/open: CI passed\n.*closed without a merge/s);
});
