import { describe, expect, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';
import { plan, planOf, task } from '../support/plans.ts';
import {
  button,
  commentOn,
  file,
  openFirstTask,
  openTask,
  row,
  section,
  untilApprovable,
} from '../support/review-page.ts';
import { checkScreen, WIDTHS } from '../support/web-page.ts';

const waiting = async (box) => (await box.tasks()).flatMap((one) => (one.awaits_approval ? one.address : []));

/** The ids of the questions that the page tries to answer. */
function answersOf(page) {
  const ids = [];
  page.on('request', (request) => request.url().endsWith('/api/act') && ids.push(request.postDataJSON().id));
  return ids;
}

describe.each(WIDTHS)('at %i px', (width) => {
  test('an approval of files that have changed since is refused, and the diff stays until it is loaded', async () => {
    const box = testBox();
    const { page } = await openFirstTask(box, width);
    await untilApprovable(page);
    box.write(`${await box.worktree()}/task-1.txt`, 'slipped in\n');

    await button(page, 'Approve').click();
    await section(page, 'Your answer').getByText('The files have changed since you were shown them.').waitFor();
    await button(page, 'Load the new change').waitFor();
    expect(await page.locator('.line > code').allInnerTexts()).toEqual(['task 1, attempt 1']);
    expect(await button(page, 'Approve').isDisabled()).toBe(true);
    expect(box.commits()).toEqual([]);
    await checkScreen(page, 'stale');

    await button(page, 'Load the new change').click();
    await row(page, 'slipped in').waitFor();
    expect(await page.getByRole('alert').count()).toBe(0);
    expect(await section(page, 'Reviews').getByText('an earlier version').count()).toBe(2);
    const [response] = await Promise.all([page.waitForResponse('**/api/act'), button(page, 'Approve').click()]);
    expect(response.status()).toBe(200);
  });

  test('a deferred queue takes one press a task, and no run of presses reaches the next', async () => {
    const box = testBox({ plan: planOf(3) });
    const { page } = await openFirstTask(box, width, 'deferred');
    const answers = answersOf(page);
    await page.getByText('1 of 3').waitFor();
    await untilApprovable(page);
    await checkScreen(page, 'queue');
    // The second half of a double tap lands at the very moment when the next task is drawn.
    await page.evaluate(`new MutationObserver((_, observer) => {
      if (!document.querySelector('[aria-label="task-2.txt"]')) return;
      observer.disconnect();
      document.querySelector('.review-bar .primary').click();
    }).observe(document.body, { childList: true, subtree: true })`);

    await page.keyboard.down('a');
    await page.getByText('2 of 3').waitFor();
    await file(page, 'task-2.txt').waitFor();
    await untilApprovable(page);
    await page.keyboard.down('a');
    await page.keyboard.up('a');
    await page.keyboard.press('n');
    await page.getByText('3 of 3').waitFor();
    expect(answers).toHaveLength(1);
    expect(await waiting(box)).toEqual(['2', '3']);

    await button(page, 'Approve').click();
    await page.getByText('2 of 3').waitFor();
    await button(page, 'Approve').click();
    await page.waitForURL(/#\/run\/[^/]+$/);
    expect(await waiting(box)).toEqual([]);
    expect(answers).toHaveLength(3);
  });

  test('a delivery takes comments as one fix, warns of unsent ones, and is merged as it was shown', async () => {
    const box = testBox({ plan: planOf(2), config: { task_gate_mode: 'auto' } });
    await box.question();
    await box.answer('yes');
    expect((await box.question()).kind).toBe('finish');
    const { page } = await openTask(box, width);
    await page.getByRole('link', { name: 'Whole branch' }).click();
    await commentOn(page, 'task-2.txt', 'added line 1', 'Say it in French.');
    expect(await section(page, 'Checks').locator('.tone-bad').count()).toBe(0);
    await checkScreen(page, 'delivery');

    await page.getByRole('button', { name: /^merge/ }).click();
    await page.getByRole('dialog', { name: 'You have 1 unsent comment' }).getByText('Cancel').click();
    await page.keyboard.press('c');
    await checkScreen(page, 'send');
    await button(page, 'Send 1 comment').click();
    await button(page, 'Load the new change').click();
    expect(box.brief('implementer F1 1')).toMatch(/At task-2.txt:1, .*\n.*Say it in French\./);
    await file(page, 'task-F1.txt').waitFor();

    await page.getByRole('button', { name: /^merge/ }).click();
    await page.locator('.page-head').getByText('merged').waitFor();
    expect(box.git('ls-tree', '--name-only', 'main')).toContain('task-F1.txt');
    expect(await page.getByRole('button', { name: /^Ask for changes/ }).count()).toBe(0);
  });
});

test('approving with an unsent comment asks first, and a task with no checks says so', async () => {
  const box = testBox({ plan: plan(task(1, { check: '' })) });
  const { page } = await openFirstTask(box, 1440);
  await commentOn(page, 'task-1.txt', 'added line 1', 'a thought');
  expect(await section(page, 'Checks').locator('.tone-warn').innerText()).toContain('nothing has tested it');
  const answers = answersOf(page);

  await button(page, 'Approve').click();
  await button(page, 'Cancel').click();
  expect(answers).toEqual([]);
  await button(page, 'Approve').click();
  await button(page, 'Approve without sending').click();
  await page.getByText(/^Committed as/).waitFor();
  expect(box.filesOf(BRANCH)).toEqual(['task-1.txt']);
  expect(await row(page, 'attempt 1').locator('.draft p').innerText()).toBe('a thought');
  expect(await section(page, 'Reviews').getByText('an earlier version').count()).toBe(0);
});

test('approvals that outlast a replay are not said to be of an earlier version', async () => {
  const box = testBox({ plan: planOf(2), agent: { 'implementer 1': 'await go; work; complete' } });
  const running = box.expectExit(0, 'run', '--yes', '--fast');
  await box.until('task 2 to be approved', async () => (await box.status()).plans[0]?.tasks[1].queued);
  box.mark('go');
  await running;
  expect((await box.tasks())[1].replays).toBe(1);
  const { page } = await openTask(box, 1440, 1);
  await section(page, 'Reviews').getByText('approved').nth(1).waitFor();
  expect(await section(page, 'Reviews').getByText('an earlier version').count()).toBe(0);
});

test('a failed check shows its output, and accepting the task is told of as an override', async () => {
  const box = testBox({
    plan: plan(task(1, { check: 'sh check.sh' })),
    files: { 'check.sh': 'echo "expected 2, got 3"; exit 1\n' },
    agent: { implementer: `work; printf '\\0\\1' > logo.png; complete` },
  });
  const { page } = await openFirstTask(box, 1440);
  await section(page, 'Checks').getByText('expected 2, got 3').waitFor();
  expect(await section(page, 'Checks').locator('.badge').allInnerTexts()).toEqual(['failed']);
  await section(page, 'Needs you').getByText('1 file not shown in full: logo.png').waitFor();
  await checkScreen(page, 'failed');

  await page.getByRole('button', { name: /^accept/ }).click();
  await section(page, 'Overrides').waitFor();
  expect(await section(page, 'Overrides').locator('li').allInnerTexts()).toEqual((await box.tasks())[0].overrides);
  await checkScreen(page, 'overridden');
});
