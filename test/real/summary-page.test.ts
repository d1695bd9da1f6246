import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { allRunsPage } from '../../src/cli/summary/all-runs-page.ts';
import { summaryPage } from '../../src/cli/summary/page.ts';
import { allRunsOf } from '../../src/client/summary/all-runs.ts';
import { testBox } from '../support/box.ts';
import { launchChromium } from '../support/browser.ts';
import { MINUTE, Night } from '../support/night.ts';
import { plan, task } from '../support/plans.ts';

/** The pages and their screenshots stay here, to be looked at. */
const SHOTS = resolve('.cache', 'summary');
const DESKTOP = { viewport: { width: 1200, height: 900 } };
const PHONE = { viewport: { width: 375, height: 740 } };
const UNGATED = { task_gate_mode: 'auto', fix_gate_mode: 'auto' };

mkdirSync(SHOTS, { recursive: true });
const browser = await launchChromium();
afterAll(() => browser.close());

async function open(name, source, options = DESKTOP) {
  const path = `${SHOTS}/${name}.html`;
  writeFileSync(path, source);
  const page = await browser.newPage(options);
  onTestFinished(() => page.close());
  const seen = [];
  page.on('request', (request) => request.isNavigationRequest() || seen.push(request.url()));
  page.on('console', (message) => seen.push(message.text()));
  await page.goto(pathToFileURL(path).href);
  return { page, seen, shoot: (fullPage = true) => page.screenshot({ path: `${SHOTS}/${name}.png`, fullPage }) };
}

const overflow = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
const widthOf = (page, selector) =>
  page.$$eval(selector, (all) => all.reduce((sum, one) => sum + one.getBoundingClientRect().width, 0));
const background = (page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

function overnight() {
  const titles = ['Parse the ledger file', 'Round each currency by its own rule', 'Import bank statements'];
  const tasks = [...titles, 'Draw the balance chart', 'Export to a spreadsheet', 'Write the manual'];
  const drafts = tasks.map((title, index) => ({ title, checks: [`npm test -- part-${index + 1}`] }));
  const night = new Night(drafts, { ...UNGATED, verify: ['npm run lint'] });
  const approve = () => night.agent(3, 'approved').agent(4, 'approved').after(0.2).commit();
  const build = (minutes, said) => night.after(0.3).begin().agent(minutes, 'complete', said).after(2);
  build(14, { summary: 'Added a streaming parser, with line numbers in its errors.' });
  const text = 'It changes src/legacy/csv.ts, which the task does not list.';
  night.result({ ...night.checking(), signs: [{ kind: 'outside_task', path: null, text, id: 'outside' }] });
  approve();
  build(21, { summary: 'Amounts are now integers of the smallest unit.' }).check('npm test -- part-2');
  night.agent(6, 'complete').after(2).check();
  const issues = ['src/money.ts:41 rounds yen to two places.', 'No test covers a negative amount.'];
  night.agent(4, 'needs-changes', { issues, notes: ['round() could take the currency itself.'] });
  night.agent(8, 'complete').after(2).check();
  approve();
  night
    .begin()
    .agent(9, 'blocked', { issues: ['The sample statement is missing.'] })
    .after(190)
    .answer('retry');
  night.agent(12, 'complete').after(2).check().after(1).move('advance', '3').agent(4, 'approved').commit();
  const limit = { kind: 'limited', what: 'hit its usage limit', screen: '', cause: 'limit' };
  night
    .begin()
    .after(5)
    .see({ ...limit, resetMs: night.now + 80 * MINUTE })
    .after(80)
    .see({ kind: 'working' });
  night
    .agent(12, 'complete', { unverified: ['Open /balance and check that the axis is readable.'] })
    .after(2)
    .check();
  approve();
  night.begin().agent(7, 'blocked', { summary: 'The plan names two formats.', issues: ['Should it be XLSX or CSV?'] });
  const summary = night.after(260).summary();
  Object.assign(summary.deliveries[0], {
    state: 'open',
    pr_state: 'open',
    pr_url: 'https://forge.test/ledger/pulls/12',
  });
  return summary;
}

test('markup in a title, a finding, a command and a URL of a real run shows as text', async () => {
  const markup = (where) => `<img src=${where} onerror=console.log(1)><b class="${where}">&amp;</b>`;
  const url = 'https://forge.test/"><img/src=url>';
  const finding = `</pre></li><script>console.log(2)</script>${markup('finding')}`;
  const box = testBox({
    plan: plan(task(1, { title: `Show \`${markup('title')}\`` })),
    config: { reviews: ['spec'], verify: [`: '${markup('check')}'`], pr_command: 'echo https://forge.test/1' },
    agent: { 'spec-reviewer 1 1': `report needs-changes --issue '${finding}'` },
  });
  box.git('init', '-q', '--bare', '../origin.git');
  box.git('remote', 'add', 'origin', `${box.root}/origin.git`);
  box.git('push', '-q', 'origin', 'main');
  await box.expectExit(0, 'run', '--yes', '--open-pr');
  // klique cuts what a pr_command prints at the first quote, but a forge's answer is stored as it comes.
  const stored = box.home.run(readdirSync(box.home.path('runs'))[0], 'run.json');
  box.write(stored, box.read(stored).replace('"https://forge.test/1"', JSON.stringify(url)));
  await box.expectExit(0, 'summary', '--attempts', '--html', '../page.html');

  const { page, seen, shoot } = await open('markup', readFileSync(`${box.root}/page.html`));
  await shoot();
  const text = await page.innerText('main');
  for (const shown of [markup('title'), finding, markup('check'), url]) expect(text).toContain(shown);
  expect(await page.locator('img, script, b[class]').count()).toBe(0);
  expect(seen).toEqual([]);
});

test('the policy would stop a script that got into the page', async () => {
  const source = summaryPage(overnight()).replace('<main>', '<main><script>document.title = "ran"</script>');
  const { page, seen } = await open('policy', source);
  expect(await page.title()).not.toBe('ran');
  expect(seen.join()).toContain('Content Security Policy');
});

test.each([
  ['desktop', DESKTOP, 'rgb(246, 247, 249)'],
  ['phone', PHONE, 'rgb(246, 247, 249)'],
  ['dark', { ...DESKTOP, colorScheme: 'dark' }, 'rgb(15, 19, 24)'],
])(
  "a night's page fits, with its alert and its question first and most of the timeline for the work: %s",
  async (name, options, colour) => {
    const { page, seen, shoot } = await open(name, summaryPage(overnight()), options);
    await shoot();
    expect(await background(page)).toBe(colour);
    expect(await overflow(page)).toBe(0);
    const command = await page.getByText('klique answer q3 retry').boundingBox();
    expect((await page.locator('.alerts li').boundingBox()).y).toBeLessThan(command.y);
    expect(command.y).toBeLessThan(options.viewport.height);
    const work = await widthOf(page, '.row rect:not(.person, .limit)');
    expect(work / (await widthOf(page, '.cuts'))).toBeGreaterThan(0.66);
    expect(seen).toEqual([]);
  },
);

test('in print the page is light, and what was folded away shows', async () => {
  const { page, shoot } = await open('print', summaryPage(overnight()), { ...DESKTOP, colorScheme: 'dark' });
  const isShown = () => page.$eval('table', (table) => table.checkVisibility());
  expect(await isShown()).toBe(false);
  await page.emulateMedia({ media: 'print' });
  await shoot();
  expect([await isShown(), await background(page)]).toEqual([true, 'rgb(255, 255, 255)']);
});

test('each of 200 tasks has a row with a bar that can be seen, and a link to its card', async () => {
  const night = new Night(
    Array.from({ length: 200 }, (_, index) => ({ title: `Part ${index + 1}`, checks: ['make test'] })),
    { ...UNGATED, reviews: ['spec'] },
  );
  for (let index = 0; index < 200; index++) {
    night.begin();
    if (index % 70 === 20) night.agent(1, 'blocked').after(500).answer('retry');
    night
      .agent(4 + (index % 7), 'complete')
      .after(1)
      .check()
      .agent(2, 'approved')
      .commit();
  }
  const { page, shoot } = await open('large', summaryPage(night.summary()));
  const widths = await page.$$eval('.row:has(a) svg', (tracks) => tracks.map((track) => track.getBBox().width));
  expect(widths).toHaveLength(200);
  expect(Math.min(...widths)).toBeGreaterThan(1);
  await page.locator('.row a').nth(90).scrollIntoViewIfNeeded();
  await shoot(false);
  await page.locator('.row a').last().click();
  expect(await page.innerText(':target h3')).toContain('Part 200');
  expect(await overflow(page)).toBe(0);
});

test('the page of all runs leads with what needs the person, fits a phone, and keeps text as text', async () => {
  const hostile = '<img src=x onerror="alert(1)">';
  const asking = new Night([{ title: 'Add the export' }, { title: 'Document it' }], UNGATED);
  asking
    .begin()
    .agent(9, 'blocked', { issues: [`Which format? ${hostile}`] })
    .after(200);
  const done = new Night([{ title: 'Cart', section: '1' }], { ...UNGATED, reviews: [], push_remote: 'origin' });
  done.open().begin().agent(20, 'complete').check().commit();
  done.result({ kind: 'published', pr: { number: 7, url: 'https://forge.example/shop/pull/7' }, verified: [] });
  const summaries = [done.result({ kind: 'recorded' }), asking].map((night) => night.summary(true, new Map(), true));
  summaries.push(overnight());
  const unreadable = [
    { repo: `/home/me/${hostile}`, plan: 'docs/plans/old.md', problem: 'Its checkout is gone.', cure: '' },
  ];
  const source = allRunsPage(allRunsOf(summaries, unreadable, asking.now));

  for (const [name, options] of [
    ['all', DESKTOP],
    ['all-phone', { ...PHONE, colorScheme: 'dark' }],
  ]) {
    const { page, seen, shoot } = await open(name, source, options);
    await shoot();
    expect([seen, await overflow(page), await page.locator('img').count()]).toEqual([[], 0, 0]);
    expect(await page.locator('h2').allTextContents()).toEqual(['What needs you', 'Runs', 'Totals']);
    expect(await page.locator('main').textContent()).toContain(`Which format? ${hostile}`);
    expect(await page.locator('.run').last().locator('a').getAttribute('href')).toBe(
      'https://forge.example/shop/pull/7',
    );
  }
});
