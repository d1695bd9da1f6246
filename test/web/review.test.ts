import { expect, test } from 'vitest';
import { BRANCH, testBox } from '../support/box.ts';
import { plan, task } from '../support/plans.ts';
import { button, commentOn, file, openFirstTask, row, section, sendComments } from '../support/review-page.ts';
import { checkScreen, WIDTHS } from '../support/web-page.ts';

const CART = `// Prices are in cents.
export function total(items) {
  let sum = 0;
  for (const item of items) sum += item.price;
  return sum;
}
`;

const AGENT = {
  'implementer 1 1': `sed 's/item.price/item.price * item.count/; s/return sum/return Math.round(sum)/' cart.js > new; mv new cart.js
    echo 'export const RATE = 0.2;' > tax.js
    report complete --summary 'The total counts each item as often as it was ordered.' --note 'Tax is not applied yet.' --unverified 'Order two of one item.'`,
  'implementer 1 2': `echo 'export const RATE = 0.19;' > tax.js; report complete --summary 'Lowered the rate.'`,
  'spec-reviewer 1 1': `report approved --note 'cart.js:4: count may be missing in old carts' --note 'README.md:1 could say so'`,
};

test.each(WIDTHS)('a task is read, sent back with comments and approved, at %i px', async (width) => {
  const box = testBox({
    plan: plan(task(1, { title: 'Count the items', files: ['cart.js', 'tax.js'], check: 'test -s tax.js' })),
    files: { 'cart.js': CART },
    agent: AGENT,
  });
  const { page } = await openFirstTask(box, width);

  await row(page, 'item.count').locator('.hljs-keyword').first().waitFor();
  expect(await row(page, 'item.count').locator('.line').count()).toBe(width > 1000 ? 2 : 1);
  expect(await row(page, 'item.count').locator('.finding').innerText()).toContain('count may be missing');
  expect(await section(page, 'Reviews').locator('.finding p').allInnerTexts()).toEqual(['README.md:1 could say so']);
  expect(await section(page, 'Checks').innerText()).toMatch(/passed\s+test -s tax.js/);
  expect(await section(page, 'The implementer says').innerText()).toContain('Note: Tax is not applied yet.');
  expect(await section(page, 'For you to verify').innerText()).toContain('Order two of one item.');

  await commentOn(page, 'tax.js', 'added line 1', 'The rate is 19%.');
  await commentOn(page, 'cart.js', 'removed line 5', 'Why was this not enough?');
  await page.reload();
  await row(page, 'RATE').getByText('The rate is 19%.').waitFor();
  await checkScreen(page, 'gate');
  await sendComments(page, 'Nearly there.');

  await box.question();
  expect(box.calls().filter((call) => call.startsWith('implementer'))).toHaveLength(2);
  expect(box.brief('implementer 1 2').replace(/^> ?/gm, '')).toContain(`Nearly there.

- At cart.js:5, a line that the change removes, which reads "return sum;":
  Why was this not enough?
- At tax.js:1, which reads "export const RATE = 0.2;":
  The rate is 19%.`);
  expect(await page.locator('.draft').count()).toBe(0);

  await page.getByText('Lowered the rate.').first().waitFor();
  expect(await file(page, 'tax.js').innerText()).toContain('0.2;');
  await button(page, 'Load the new change').click();
  await page.getByLabel('Since the last round').check();
  await file(page, 'cart.js').waitFor({ state: 'detached' });
  expect(await page.locator('.line > code').allInnerTexts()).toEqual([
    'export const RATE = 0.2;',
    'export const RATE = 0.19;',
  ]);
  expect(await section(page, 'Your answer').innerText()).toContain('an approval covers the whole change');

  await button(page, 'Approve').click();
  await page.getByText(/^Committed as/).waitFor();
  expect(box.git('show', `${BRANCH}:tax.js`)).toBe('export const RATE = 0.19;');
});
