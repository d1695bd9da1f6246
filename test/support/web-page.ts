import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import axe from 'axe-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { launchChromium } from './browser.ts';
import { startWeb } from './web.ts';

export const WIDTHS = [390, 1440];
export const PATIENCE = { timeout: 30_000 };

/** Chromium logs each refusal and each lost connection by itself. */
const NETWORK_NOISE = /^Failed to load resource: (?:net::|the server responded with a status of (?:401|403|409) )/;

let browser = null;
afterAll(async () => (await browser)?.close());

/** A page with an empty profile. An error in its console, such as a breach of the policy, fails the test. */
export async function newPage(width) {
  browser ??= launchChromium();
  const isPhone = width < 600;
  const context = await (await browser).newContext({
    viewport: { width, height: isPhone ? 844 : 900 },
    hasTouch: isPhone,
    isMobile: isPhone,
    reducedMotion: 'reduce',
  });
  context.setDefaultTimeout(PATIENCE.timeout);
  const page = await context.newPage();
  const errors = [];
  page.on('pageerror', (error) => errors.push(String(error.stack)));
  page.on('console', (line) => line.type() === 'error' && !NETWORK_NOISE.test(line.text()) && errors.push(line.text()));
  onTestFinished(async () => {
    await context.close();
    expect(errors).toEqual([]);
  });
  return page;
}

/** Starts `klique web`, and pairs a page of that width. `visit('/run/ID')` goes to a route. */
export async function openPaired(box, width, route = '/') {
  const [web, page] = await Promise.all([startWeb(box), newPage(width)]);
  const visit = (path) => page.goto(`${web.origin}/#${path}`);
  await page.goto(web.link);
  await page.getByText('Live', { exact: true }).waitFor();
  if (route !== '/') await visit(route);
  return { ...web, page, visit };
}

/**
 * Holds the screen to axe's rules, and to the width of the window. With KLIQUE_SHOTS=FOLDER it does so in the dark too,
 * and leaves screenshots there.
 */
export async function checkScreen(page, name) {
  const folder = process.env.KLIQUE_SHOTS;
  const { width } = page.viewportSize();
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  // Buttons that come on during axe's look would count as faint.
  await page.locator(':is(.choices, .keypad) [aria-disabled=true]').first().waitFor({ state: 'detached' });
  for (const colorScheme of folder ? ['dark', 'light'] : ['light']) {
    await page.emulateMedia({ colorScheme });
    if (folder) {
      mkdirSync(folder, { recursive: true });
      await page.screenshot({ path: join(folder, `${name}-${width}-${colorScheme}.png`), fullPage: true });
    }
    const { violations } = await page.evaluate('axe.run({ preload: false, resultTypes: ["violations"] })');
    const faults = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 200)}`));
    expect.soft(faults, `${name}, ${colorScheme}: ${faults[0]}`).toEqual([]);
  }
  expect
    .soft(await page.evaluate('document.documentElement.scrollWidth'), `the width of ${name}`)
    .toBeLessThanOrEqual(width);
}
