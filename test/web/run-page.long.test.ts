import { expect, test } from 'vitest';
import { PLAN, testBox } from '../support/box.ts';
import { sections, withForge } from '../support/deliveries.ts';
import { plan, planOf, task } from '../support/plans.ts';
import { checkScreen, openPaired, PATIENCE, WIDTHS } from '../support/web-page.ts';

const button = (page, name) => page.getByRole('button', { name, exact: true });
const state = (page, name) => page.locator('.page-head').getByText(name, { exact: true }).waitFor();

async function openRun(box, width) {
  return openPaired(box, width, `/run/${box.runs()[0].id}`);
}

test.each(WIDTHS)('at %i px a run is paused, resumed, stopped, and resumed with a lent environment', async (width) => {
  const box = testBox({
    plan: planOf(2),
    config: { reviews: [] },
    agent: { 'implementer 1': 'mark one; await go; work; complete', 'implementer 2 1': 'mark two; hang' },
  });
  await box.expectExit(0, 'run', '--yes', '--detach');
  await box.marked('one');
  const { page, visit } = await openRun(box, width);
  await button(page, 'Pause').click();
  await state(page, 'pausing');
  box.mark('go');
  await state(page, 'paused');
  await visit('/');
  await page.getByText('It is paused until you resume it.').waitFor();
  await checkScreen(page, 'home-paused');
  await page.goBack();
  await button(page, 'Resume').click();
  await box.marked('two');

  await button(page, 'Stop').click();
  await button(page, 'Cancel').click();
  expect(box.runs()[0].mode).toBe('running');
  await button(page, 'Stop').click();
  await button(page, 'Stop the run').click();
  await state(page, 'stopped');
  expect(await page.getByRole('link', { name: 'Watch' }).count()).toBe(0);

  await box.expectExit(0, 'engine', 'stop');
  await page.getByText('The engine was stopped').waitFor();
  box.tmux('kill-server');
  await button(page, 'Resume').click();
  await button(page, 'Cancel').click();
  await page.getByRole('alert').getByText('no longer has the environment').waitFor();
  await checkScreen(page, 'run-refused');
  await button(page, 'Resume').click();
  await button(page, 'Lend it').click();
  await page.getByText('2 of 2 tasks done').waitFor();
  expect(box.commits()).toEqual(['feat: part 1', 'feat: part 2']);
});

test.each(WIDTHS)('at %i px words being written outlast a killed engine and a restarted server', async (width) => {
  const box = testBox({ config: { reviews: [] }, agent: { 'implementer 1 1': "report blocked --issue 'Which?'" } });
  await box.question('--yes');
  const { page, server, origin } = await openPaired(box, width);
  const [words, retry] = [page.getByLabel('Your words'), page.getByRole('button', { name: /^retry/ })];
  await words.fill('The red one');
  await box.killEngine();
  await page.getByText('It stands still while the engine is down.').waitFor();
  await page.getByText('Live', { exact: true }).waitFor();
  expect(await words.evaluate((field) => field === document.activeElement)).toBe(true);

  server.child.kill('SIGKILL');
  await page.getByText('Offline').waitFor();
  await retry.click();
  await page.getByRole('alert').getByText('klique web cannot be reached.').waitFor();
  await checkScreen(page, 'offline');
  box.klique('web', '--port', new URL(origin).port);
  await page.getByText('Live', { exact: true }).waitFor();
  await retry.click();
  await box.until('the commit', () => box.commits().length === 1);
  expect(box.brief('implementer 1 2')).toContain('The red one');
});

test.each(WIDTHS)('at %i px a finished run shows its alert, pull requests, graph and timeline', async (width) => {
  const first = [task(1), task(2), task(3, { files: ['task-1.txt', 'task-3.txt'] })];
  const { box } = await withForge({
    plan: sections(first, [task(4)]),
    agent: { 'implementer 2': 'work; echo more >> README.md; complete' },
  });
  await box.expectExit(0, 'run', '--yes', '--fast');
  const { page, visit } = await openRun(box, width);
  await page.getByText('4 of 4 tasks done').waitFor();
  const hrefs = await page
    .getByRole('link', { name: 'Pull request' })
    .evaluateAll((all) => all.map(({ href }) => href));
  expect(hrefs).toEqual((await box.plan()).deliveries.map(({ pr_url: url }) => url));
  await page.getByRole('region', { name: 'Alerts' }).getByText('README.md').waitFor();
  await checkScreen(page, 'run-finished');

  await button(page, 'Graph').click();
  await page.getByRole('button', { name: '2 · Part 2' }).click();
  // On a phone the first round takes two lines.
  for (let line = width < 600 ? 2 : 1; line > 0; line--) await page.keyboard.press('ArrowDown');
  await page.getByText('Needs task 1: both change task-1.txt').waitFor();
  await checkScreen(page, 'graph');

  await button(page, 'Timeline').click();
  const bar = page.locator('.track .implement').first();
  expect(await bar.evaluate((rect) => getComputedStyle(rect).fill)).toBe('rgb(47, 111, 219)');
  await checkScreen(page, 'timeline');
  await page.locator('.timeline').getByRole('link', { name: 'Part 3' }).click();
  expect(page.url()).toContain(`/task/${(await box.tasks())[2].key}`);

  await visit('/');
  await page.getByText('It has finished with 1 alert.').waitFor();
  await button(page, 'Dismiss sample').click();
  await page.reload();
  await page.getByText('Nothing needs you').waitFor();
  await checkScreen(page, 'home-calm');
});

test.each(WIDTHS)('at %i px 500 tasks can be filtered, and their graph stays within the page', async (width) => {
  const part = (id) => task(id, { files: [`task-${id}.txt`, `shared-${id % 7}.txt`] });
  const box = testBox({ plan: plan(...Array.from({ length: 500 }, (_, index) => part(index + 1))) });
  await box.question('--fast');
  const { page } = await openRun(box, width);
  await page.getByLabel('Filter the tasks').fill('part 499');
  await expect.poll(() => page.locator('.task-line a').allInnerTexts(), PATIENCE).toEqual(['Part 499']);
  await button(page, 'Graph').click();
  await page.locator('.graph button', { hasText: '250 · Part 250' }).click();
  await page.getByText('Needs task 243: both change shared-5.txt').waitFor();
  const boxes = await page.$$eval('.graph button', (all) => all.map((one) => one.getBoundingClientRect().toJSON()));
  expect(new Set(boxes.map(({ x, y }) => `${x} ${y}`)).size).toBe(500);
  expect(boxes.filter(({ left, right }) => left < 0 || right > width)).toEqual([]);
  if (process.env.KLIQUE_SHOTS)
    await page.screenshot({ path: `${process.env.KLIQUE_SHOTS}/graph500-${width}-light.png` });
});

test('a run that is gone, and an address that is no page, say so', async () => {
  const { page, visit } = await openPaired(testBox(), 390);
  await checkScreen(page, 'home-empty');
  await visit('/run/nothing');
  await page.getByText('That run is gone.').waitFor();
  await checkScreen(page, 'gone');
  await visit('/run/%E0%A4');
  await page.getByText('There is no such page').waitFor();
});

test('a review that did not pass needs you, and does not show as finished', async () => {
  const box = testBox({
    plan: null,
    agent: { 'quality-reviewer': "report needs-changes --issue 'a.txt:1: say good'" },
  });
  box.git('checkout', '-qb', 'feature');
  box.write('a.txt', 'bad\n');
  box.commitAll('Greet');
  box.git('checkout', '-q', 'main');
  await box.expectExit(1, 'review', 'feature', '--yes');
  const { page } = await openPaired(box, 1440);
  await page.getByRole('listitem').filter({ hasText: 'The review did not pass.' }).getByRole('link').click();
  await state(page, 'not passed');
  expect(await page.locator('.task-line .tone-bad').innerText()).toBe('not passed');
  expect(await page.getByRole('region', { name: 'Deliveries' }).count()).toBe(0);
  await checkScreen(page, 'run-review');
});

test('the queue shows in its order, and Stop takes a plan off it', async () => {
  const [zebra, apple] = ['docs/plans/zebra.md', 'docs/plans/apple.md'];
  const box = testBox({ files: { [zebra]: planOf(1), [apple]: planOf(1) }, agent: { implementer: 'hang' } });
  await box.expectExit(0, 'queue', 'add', PLAN, zebra, apple, '--yes');
  const { page } = await openPaired(box, 390);
  const queued = page.getByRole('region', { name: 'Queue' }).getByRole('link');
  await expect.poll(() => queued.allInnerTexts(), PATIENCE).toEqual(['zebra', 'apple']);
  await checkScreen(page, 'home-queue');
  await queued.first().click();
  await button(page, 'Stop').click();
  await button(page, 'Stop the run').click();
  await expect.poll(() => queued.allInnerTexts(), PATIENCE).toEqual(['apple']);
});
