import { expect, test } from 'vitest';
import { branchOf, sections, subjects, TASKS_JSON, withForge } from '../support/deliveries.ts';
import { openScreen } from '../support/screen.ts';

test('sections show their pull requests, F fixes one and Y syncs them', async () => {
  const prs = [{ id: 1, status: 'completed' }];
  const { box, forge } = await withForge({ plan: sections(1, 1, 1), files: { [TASKS_JSON]: JSON.stringify({ prs }) } });
  const screen = await openScreen(box);
  await screen.sees('1/3 done, not started');
  await box.question();
  await box.answer('yes');
  await screen.sees('Question q2 waits for you');
  screen.press('Enter');
  await screen.sees('What branch name for PR 2');
  await screen.answers('y');
  await screen.sees(/PR 2: Step 2 +\? open 1\/1/);
  await screen.opensQuestion('Still to come');
  await screen.answers('c');
  await screen.opensQuestion('What branch name for PR 3');
  await screen.answers('y');
  await screen.sees('3/3 done, finished');

  forge.review(1, { comments: [{ path: 'task-2.txt', line: 1, body: 'Say more' }] });
  screen.press('4');
  await screen.sees(forge.urlOf(forge.pull(1)));
  screen.press('F');
  await screen.sees('Fix PR 2');
  screen.press('Enter');
  await screen.sees('Say more');
  await screen.answers('y');
  await screen.sees(/F1: Address feedback[^\n]*done/);
  await screen.sees('4/4 done, finished');

  forge.merge(1);
  screen.press('Y');
  await screen.sees('Sync the pull requests');
  screen.press('y');
  await screen.sees(/PR 2: Step 2 +merged/);
  await screen.sees('4/4 done, finished');
  expect([forge.pull(2).base, ...subjects(forge, branchOf(3))]).toEqual(['main', 'feat: part 3']);
});
