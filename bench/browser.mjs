import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';

/** @typedef {import('playwright-core').Page} Page */

export function findChromium() {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return [process.env.KLIQUE_CHROMIUM ?? 'chromium', 'chromium-browser']
    .flatMap((name) => folders.map((folder) => resolve(folder, name)))
    .find(existsSync);
}

/**
 * Starts `klique web`, and pairs a headless Chromium with it. That has no cache, and can reach only loopback.
 * @template Result
 * @param {import('./scratch.mjs').Scratch} scratch
 * @param {(page: Page, origin: string) => Promise<Result>} measure
 */
export async function inBrowser(scratch, measure) {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    env: { HOME: scratch.root, PATH: '/usr/bin:/bin' },
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
    ],
  });
  const options = { cwd: scratch.repo, env: scratch.env };
  const server = spawn('klique', ['web', '--json', '--port', '0'], {
    ...options,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exit = once(server, 'exit');
  try {
    const { value: line } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
    if (!line) throw new Error('klique web ended before it printed its link.');
    const link = new URL(JSON.parse(line).url);
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    const devtools = await page.context().newCDPSession(page);
    await devtools.send('Network.enable');
    await devtools.send('Network.setCacheDisabled', { cacheDisabled: true });
    await page.goto(link.href);
    await page.getByText('Live', { exact: true }).waitFor();
    return await measure(page, link.origin);
  } finally {
    await browser.close();
    server.kill();
    await exit;
  }
}

/**
 * The page's clock at the end of the first frame in which `condition` holds. Time 0 is the start of its navigation.
 * @param {Page} page @param {string} condition JavaScript, for the page
 * @returns {Promise<{ sinceStartMs: number, epochMs: number }>}
 */
export function paintOf(page, condition) {
  return page.evaluate(`new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(${JSON.stringify(`Never true: ${condition}`)})), 60000);
    const painted = () => resolve({ sinceStartMs: performance.now(), epochMs: Date.now() });
    const look = () => (${condition} ? setTimeout(painted) : requestAnimationFrame(look));
    requestAnimationFrame(look);
  })`);
}

/** Loads an address afresh, and gives the time until `condition` is painted. @param {Page} page @param {string} url @param {string} condition */
export async function timeToOpen(page, url, condition) {
  await page.goto('about:blank');
  await page.goto(url, { waitUntil: 'commit' });
  return (await paintOf(page, condition)).sinceStartMs;
}
