import { expect, test } from 'vitest';
import { isApproval } from '../../src/web/server/actions.ts';
import { choicesOf } from '../../src/wording/choices.ts';
import { CHOICES } from '../../src/workflow/questions/choices.ts';
import { testBox } from '../support/box.ts';
import { becomes, hasLines, listening, make, paneOf, pidOf } from '../support/instances.ts';
import { NEW, plannerBox } from '../support/planner.ts';
import { planOf } from '../support/plans.ts';
import { checkScreen, openPaired, PATIENCE, WIDTHS } from '../support/web-page.ts';

const button = (page, name) => page.getByRole('button', { name });

/** Home shows these questions in place of its own, and what the page sends is kept and not passed on. */
async function showing(width) {
  const { page } = await openPaired(testBox(), width);
  const sent = [];
  await page.route('**/api/act', (route) => {
    sent.push(route.request().postDataJSON());
    return route.fulfill({ json: { news: [] } });
  });
  const show = async (kind, id = kind) => {
    const asked = { id, kind, text: `About ${id}\n\nIts last line.`, choices: Object.keys(CHOICES[kind]) };
    const choices = choicesOf(asked).map((choice) => ({ ...choice, is_approval: isApproval(asked, choice.name) }));
    const place = { run: 'r', repo: '/repo', plan: 'a.md', key: kind === 'finish' ? null : 't', delivery: '1' };
    const run = { id: 'r', repo: '/repo', path: 'a.md', mode: 'running', done: 0, total: 1, spent: { usd: 0, ms: 0 } };
    const runs = [{ ...run, under_way: [], pull_requests: [] }];
    const json = { questions: [{ ...asked, ...place, choices }], runs, planners: [], instances: [] };
    await page.route('**/api/home*', (route) => route.fulfill({ json }));
    // Coming back online makes the page read again.
    await page.evaluate('dispatchEvent(new Event("online"))');
    await page.getByRole('heading', { name: `About ${id}` }).waitFor();
    return choices;
  };
  return { page, sent, show };
}

test('each choice of each kind of question is sent, or leads to where it can be', async () => {
  const { page, sent, show } = await showing(390);
  for (const kind of Object.keys(CHOICES)) {
    const choices = await show(kind);
    if (await button(page, 'Show its choices').count()) await button(page, 'Show its choices').click();
    for (const { name, does, text, is_approval: needsTree } of choices) {
      const choice = button(page, `${name} ${does}`);
      if (needsTree || kind === 'attention') {
        const where = { attention: 'task/t/pane', finish: 'delivery/1' }[kind] ?? 'task/t';
        expect(await page.locator('a.choice').getAttribute('href')).toBe(`#/run/r/${where}`);
        expect(await choice.count()).toBe(0);
        continue;
      }
      if (text) await page.getByLabel('Your words').fill(`For ${name}`);
      await choice.click();
      await expect
        .poll(() => sent.at(-1), PATIENCE)
        .toEqual({ kind: 'answer', id: kind, choice: name, text: text && `For ${name}` });
      await page.getByText(`Answered ${name}.`).waitFor();
    }
  }
});

test.each(WIDTHS)('at %i px a replaced question takes no tap, and no words are lost unasked', async (width) => {
  const { page, sent, show } = await showing(width);
  await show('fix', 'q1');
  await button(page, /^modify/).click();
  await page.getByText('“modify” needs your words.').waitFor();
  await page.getByLabel('Your words').fill('Only the first point');
  await button(page, /^yes/).click();
  await page.getByText('What you wrote will be dropped.').waitFor();
  await checkScreen(page, 'confirm');
  await page.keyboard.press('Enter');

  const { x, y } = await button(page, /^modify/).boundingBox();
  await show('fix', 'q2');
  await checkScreen(page, 'replaced');
  await page.mouse.click(x + 5, y + 5);
  expect(await page.locator('.choice').count()).toBe(0);
  // The second half of a double tap meets buttons that are not on yet.
  await page.evaluate(async () => {
    document.querySelector('.notice button').click();
    await new Promise((resolve) =>
      new MutationObserver(resolve).observe(document.body, { subtree: true, childList: true }),
    );
    await new Promise(requestAnimationFrame);
    document.querySelectorAll('.choice')[1].click();
  });
  await page.reload();
  expect(await page.getByLabel('Your words').inputValue()).toBe('Only the first point');
  expect(sent).toEqual([]);
  await button(page, /^modify/).click();
  await expect
    .poll(() => sent, PATIENCE)
    .toEqual([{ kind: 'answer', id: 'q2', choice: 'modify', text: 'Only the first point' }]);
});

test.each(WIDTHS)(
  "at %i px a notification's link leads to a planner's question, and then says that it is closed",
  async (width) => {
    const box = plannerBox(`case $N in 1) report blocked --issue 'Which parts?' ;; *) put good; complete ;; esac`);
    await box.expectExit(3, 'plan', 'new', 'parts', '--json');
    const { page, visit } = await openPaired(box, width);
    await page.getByText('Which parts?').waitFor();
    await checkScreen(page, 'home-planner');
    await visit('/question/p1');
    await page.getByRole('heading', { name: 'Planner of parts' }).waitFor();
    await page.getByLabel('Your words').fill('The blue ones');
    await checkScreen(page, 'planner');
    await button(page, /^retry/).click();
    await box.until('the plan', () => box.git('status', '--porcelain', '-uall').includes(NEW));
    expect(box.brief('planner  2')).toContain('The blue ones');
    await visit('/question/p1');
    await page.getByText('That question is closed').waitFor();
    await checkScreen(page, 'closed');
  },
);

test.each(WIDTHS)("at %i px an instance's dialog takes the real keyboard, and only while it shows", async (width) => {
  const box = listening();
  const instance = await make(box, 'asker');
  await pidOf(box, instance);
  const size = () =>
    box.tmux('display', '-p', '-t', paneOf(instance), '#{window_width}x#{window_height} #{window-size}');
  const before = size();
  const { page, visit } = await openPaired(box, width, `/instance/${instance.id}`);
  const screen = page.getByRole('region', { name: "The agent's screen" });
  await screen.press('n');
  expect(await button(page, 'Enter').count()).toBe(0);

  await visit('/');
  await box.expectExit(0, 'send', 'asker', 'do printf "Go on? (y/n) "');
  await becomes(box, 'asker', { at_dialog: true });
  const row = page.getByRole('region', { name: 'Needs you' }).getByRole('link', { name: 'asker' });
  await row.waitFor();
  await checkScreen(page, 'home-instance');
  await row.click();
  await button(page, 'Enter').click({ trial: true });
  for (const key of ['x', '2', 'Control+a', '1', 'Enter']) await screen.press(key);
  expect((await hasLines(box, 'heard', 2))[1]).toBe('21');
  expect(size()).toBe(before);
});

test('accepting an alert takes a second step', async () => {
  const box = testBox({
    config: { reviews: [], alerts: { outside_task: 'stop' } },
    agent: { implementer: 'work; echo more >> README.md; complete' },
  });
  const { id } = await box.question('--yes');
  const { page } = await openPaired(box, 390, `/question/${id}`);
  await button(page, /^accept/).click();
  await page.getByRole('dialog').getByText('README.md').waitFor();
  await page.keyboard.press('Escape');
  expect((await box.status()).questions).toMatchObject([{ id, kind: 'alert' }]);
  await button(page, /^accept/).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Accept' }).click();
  await box.until('the commit', () => box.commits().length === 1);
});

test('gates that wait together are one list', async () => {
  const box = testBox({ plan: planOf(3), config: { reviews: [] } });
  await box.question('--yes', '--gate', 'deferred');
  const { page } = await openPaired(box, 390);
  await page.getByText('3 tasks wait for your approval').waitFor();
  expect(await page.locator('.gates a').allInnerTexts()).toEqual([
    'Task 1: Part 1',
    'Task 2: Part 2',
    'Task 3: Part 3',
  ]);
  await page.getByRole('link', { name: 'Review them in turn' }).click();
  expect(page.url()).toContain(`/task/${(await box.tasks())[0].key}`);
});
