import { expect, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { plan, task } from '../support/plans.ts';
import { checkScreen, newPage, openPaired, PATIENCE, WIDTHS } from '../support/web-page.ts';

const DIALOG = `stty size > "$BOX/size"; printf '\\033[1;31mBash\\033[0m rm -rf .cache\\nDelete the cache? [y/N] '
read -r reply; stty size >> "$BOX/size"; echo "$reply" > "$BOX/reply"; report blocked --issue 'Which colour?'`;

test.each(WIDTHS)(
  'at %i px a person pairs, starts a run, answers its dialog and question, and revokes',
  async (width) => {
    const box = testBox({
      plan: plan('## Phase 1: Basics', task(1), task(2)),
      config: { reviews: [] },
      agent: { 'implementer 1 1': DIALOG },
    });
    const { page, link } = await openPaired(box, width);
    const button = (name) => page.getByRole('button', { name });
    await page.getByText('Nothing has run yet').waitFor();

    await box.question();
    await box.until('the title to count the question', async () => (await page.title()) === '(1) klique');
    await checkScreen(page, 'home-start');
    await button('yes go ahead').click();

    await page.getByRole('link', { name: 'Open its pane' }).click();
    await page.getByText('Delete the cache? [y/N]').waitFor();
    await checkScreen(page, 'pane');
    await button(/^y$/).click();
    await page.getByText('[y/N] y').waitFor();
    // The engine no longer sees a dialog, but the answer still lacks its Enter.
    await box.until('the question to close', async () => !(await page.title()).startsWith('(1)'));
    await button('Enter').click();
    await page.getByRole('link', { name: 'sample' }).click();

    await page.getByText('Which colour?').waitFor();
    expect(box.read('../reply')).toBe('y\n');
    const [before, after] = box.read('../size').split('\n');
    expect(after).toBe(before);
    await page.getByLabel('Your words').fill('Make it purple');
    await checkScreen(page, 'run');
    expect(await button(/^done/).count()).toBe(0);
    await button(/^retry/).click();
    await page.getByText('Task 1: Part 1 — approved').waitFor();
    expect(box.brief('implementer 1 2')).toContain('Make it purple');

    const other = await newPage(width);
    await other.goto(link);
    await other.getByText('That link no longer works').waitFor();
    expect(await other.locator('body').innerText()).not.toContain('sample');

    await page.getByRole('link', { name: 'Browsers' }).click();
    await button(/^Revoke/).click();
    await button('Revoke it').click();
    await page.getByText('This browser is not paired').waitFor();
    await expect.poll(() => page.title(), PATIENCE).toBe('This browser is not paired · klique');
  },
);
