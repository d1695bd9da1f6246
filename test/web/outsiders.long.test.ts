import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { testBox } from '../support/box.ts';
import { make } from '../support/instances.ts';
import { plan, task } from '../support/plans.ts';
import { checkScreen, newPage, openPaired, WIDTHS } from '../support/web-page.ts';

const MARKUP = '<img src=x onerror=alert(1)><a href="javascript:alert(1)">x</a>';
const HOSTILE = `${MARKUP} \x1b[2J \u202etxt.exe\u200f ${'W'.repeat(300)}`;
/** klique's own words and ids. The timeline is markup, whose text comes from the plan. */
const OWN_FIELDS =
  /^(?:id|key|run|planner|delivery|question|kind|mode|state|status|phase|level|stage|dialog|timeline|tiles|choices|\w+_at)$/;

function spoilt(value, field = '') {
  if (OWN_FIELDS.test(field)) return value;
  if (/url$/.test(field)) return `javascript:alert(1)//${'W'.repeat(300)}`;
  if (typeof value === 'string') return `${value} ${HOSTILE.replaceAll('/', '')}`;
  if (Array.isArray(value)) return value.map((item) => spoilt(item));
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, spoilt(inner, name)]));
}

async function expectOnlyText(page, name) {
  await page.getByText('<img src=x').first().waitFor();
  expect(await page.locator('img, a[href^="javascript"]').count(), name).toBe(0);
  const text = (await page.title()) + (await page.locator('body, .timeline').allTextContents()).join();
  expect(
    [...text].filter((character) => '\x1b\u202e'.includes(character)),
    name,
  ).toEqual([]);
  await checkScreen(page, `hostile-${name}`);
}

test.each(WIDTHS)('at %i px hostile text in every field stays text, within the page', async (width) => {
  const box = testBox({
    plan: plan(`## Phase 1: ${MARKUP}`, task(1, { title: HOSTILE }), task(2), task(3)),
    config: { reviews: [] },
    agent: {
      'implementer 1': 'work; echo more >> README.md; complete',
      'implementer 2': 'report blocked --issue "$(cat "$BOX/hostile")"',
      planner: "report blocked --issue 'Which?'",
    },
  });
  box.write('../hostile', HOSTILE);
  box.program(
    'printer',
    `cat "$BOX/hostile"; printf '\\n\\033]8;;javascript:alert(1)\\033\\\\a link\\033]8;;\\033\\\\ \\033[8mhidden\\n'; hang`,
  );
  await box.question('--yes');
  await box.expectExit(0, 'note', 'A standing note');
  await box.expectExit(3, 'plan', 'new', 'parts', '--json');
  const instance = await make(box, 'printer', '-p', 'printer');
  const { page, visit } = await openPaired(box, width);
  await page.route(/\/api\/(?:home|run|figures|pairings|task|pane)\?/, async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, json: spoilt(await response.json()) });
  });
  await page.reload();
  await page.getByRole('region', { name: 'Planners' }).waitFor();
  await expectOnlyText(page, 'home');
  await page.getByRole('region', { name: 'Planners' }).getByRole('link').click();
  await expectOnlyText(page, 'planner');
  await visit(`/run/${box.runs()[0].id}`);
  await page.getByText('Tasks done', { exact: true }).waitFor();
  await expectOnlyText(page, 'run');
  await page.getByRole('button', { name: 'Graph' }).click();
  await page.locator('.graph button').first().click();
  await expectOnlyText(page, 'graph');
  await page.getByRole('button', { name: 'Timeline' }).click();
  await page.locator('.timeline').getByText('\\u202etxt.exe').waitFor();
  await expectOnlyText(page, 'timeline');
  await visit(`/instance/${instance.id}`);
  await page.getByText('a link hidden').waitFor();
  await expectOnlyText(page, 'pane');
  await visit('/browsers');
  await page.getByText('this browser').waitFor();
  await expectOnlyText(page, 'browsers');
  await page.unrouteAll({ behavior: 'ignoreErrors' });
});

test.each(WIDTHS)(
  'at %i px a link from one browser pairs another, which is shut out once it is revoked',
  async (width) => {
    const box = testBox();
    await box.question();
    const { page, origin } = await openPaired(box, width, '/browsers');
    const other = await newPage(width);
    await other.goto(origin);
    await other.getByText('This browser is not paired').waitFor();
    await checkScreen(other, 'unpaired');
    await page.getByRole('button', { name: 'Make a link' }).click();
    const link = await page.getByLabel('The link', { exact: true }).inputValue();
    await checkScreen(page, 'browsers');
    await other.goto(link);
    await other.getByRole('button', { name: 'yes go ahead' }).waitFor();
    await page.getByRole('img', { name: 'QR code' }).waitFor({ state: 'detached' });

    await page
      .getByRole('button', { name: /^Revoke/ })
      .nth(1)
      .click();
    await page.getByRole('button', { name: 'Revoke it' }).click();
    await other.getByText('This browser is not paired').waitFor();
    await other.goto(link);
    await other.getByText('That link no longer works').waitFor();
    await checkScreen(other, 'used-link');
    await page.goto(link);
    await page.getByText('This browser is paired already').waitFor();
  },
);

test.each(WIDTHS)('at %i px a page on another port reads and changes nothing, even with the key', async (width) => {
  const box = testBox();
  const question = await box.question();
  const { page, origin } = await openPaired(box, width);
  const key = await page.evaluate('localStorage.getItem("klique key")');
  const site = createServer((_, response) => response.setHeader('content-type', 'text/html').end('<p>A dev server'));
  await once(site.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void site.close().closeAllConnections());
  const other = await page.context().newPage();
  await other.goto(`http://127.0.0.1:${site.address().port}`);
  const body = JSON.stringify({ kind: 'answer', id: question.id, choice: 'yes' });
  const got = await other.evaluate(
    async ([origin, key, body]) => {
      const ask = (path, init) =>
        fetch(`${origin}/api/${path}`, { credentials: 'include', ...init }).then(
          (response) => response.text(),
          () => 'refused',
        );
      const headers = { 'x-klique-key': key };
      const frame = Object.assign(document.createElement('iframe'), { src: origin });
      await new Promise((onload) => document.body.append(Object.assign(frame, { onload })));
      return [
        localStorage.getItem('klique key'),
        await ask('home'),
        await ask('home', { headers }),
        await ask('act', { method: 'POST', body, headers }),
        await ask('act', { method: 'POST', body, mode: 'no-cors' }),
      ];
    },
    [origin, key, body],
  );
  expect(got).toEqual([null, 'refused', 'refused', 'refused', 'refused']);
  expect(other.frames()[1].url()).not.toContain(origin);
  expect((await box.status()).questions.map(({ id }) => id)).toEqual([question.id]);
  expect(box.calls()).toEqual([]);
});
