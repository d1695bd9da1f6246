import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { inBrowser, paintOf, timeToOpen } from './browser.mjs';
import { median } from './figures.mjs';
import { INSTANT_AGENT } from './hand-off.mjs';
import { Scratch, tasks } from './scratch.mjs';

const EVENTS = 15;
const OPENINGS = 7;
const DIFF_FILES = 10;

/** @typedef {import('./figures.mjs').Figure} Figure @typedef {import('./browser.mjs').Page} Page */

/** The first screen, and the time from a question's entry in the history to its card on that screen. */
export function webHome() {
  return afterRun(new Scratch({ 'docs/plans/quick.md': tasks(EVENTS + 1) }), 'gated', async (page, origin, scratch) => {
    const asks = (/** @type {number} */ id) =>
      `/Task ${id}\\b/.test(document.querySelector('.question h3')?.textContent)`;
    const bytes = await bytesToOpen(page, `${origin}/`, asks(1));
    const delays = [];
    for (let id = 2; id <= EVENTS + 1; id++) {
      const [{ epochMs }] = await Promise.all([paintOf(page, asks(id)), klique(scratch, 'answer', 'yes')]);
      /** @type {{ event: string, at: string }[]} */
      const entries = (await klique(scratch, 'log', '--json'))
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      delays.push(epochMs - Date.parse(entries.findLast(({ event }) => event === 'question')?.at ?? ''));
    }
    return [
      { name: 'web: the first screen, as sent', value: bytes / 1000, unit: 'KB', most: 150 },
      { name: 'web: from an event to the page, median', value: median(delays), unit: 'ms', limit: 300 },
      { name: `  the slowest of ${EVENTS}`, value: Math.max(...delays), unit: 'ms' },
    ];
  });
}

/** A task at its gate, which removes 2,500 lines of TypeScript and adds 2,500. */
export function webDiff() {
  const source = (/** @type {string} */ factor) =>
    Array.from(
      { length: 250 },
      (_, line) => `export const price${line} = (cents: number) => round(cents * ${factor}, 'up'); // ${line}\n`,
    ).join('');
  const names = Array.from({ length: DIFF_FILES }, (_, index) => `prices-${index}.ts`);
  const scratch = new Scratch({
    'docs/plans/quick.md': '### Task 1: Raise the prices\n\nRaise every price.\n',
    ...Object.fromEntries(names.map((name) => [name, source('1.1')])),
  });
  for (const name of names) scratch.write(`raised/${name}`, source('1.25'));
  const agent = INSTANT_AGENT.replace(/echo "\$KLIQUE_BRIEF" > \S+;/, 'cp "$HOME"/raised/* .;');
  const measure = async (/** @type {Page} */ page) => {
    const home = await opening(page, '  the home page, to compare', `document.querySelector('.question')`);
    await page.getByRole('link', { name: /^Review the change/ }).click();
    await page.locator('.section-head .counts', { hasText: '+2500 −2500' }).waitFor();
    return [
      await opening(page, 'web: a diff of 5,000 lines opens', `document.querySelector('.line')`, 1000),
      await opening(page, '  with its colours', `document.querySelector('.line .hljs-keyword')`),
      home,
    ];
  };
  return afterRun(scratch, 'gated', measure, agent);
}

/** A run whose 500 tasks have all been built, so that it has its whole history. */
export function webLongRun() {
  return afterRun(new Scratch({ 'docs/plans/quick.md': tasks(500) }), 'auto', async (page) => {
    await page.locator('a[href^="#/run/"]').first().click();
    const isWhole = `document.querySelectorAll('.task-line').length === 500 && document.querySelector('.tiles dd')`;
    return [await opening(page, 'web: a run of 500 tasks opens', isWhole, 1000)];
  });
}

/**
 * @param {Scratch} scratch @param {string} gate
 * @param {(page: Page, origin: string, scratch: Scratch) => Promise<Figure[]>} measure
 */
async function afterRun(scratch, gate, measure, agent = INSTANT_AGENT) {
  try {
    scratch.useAgent(agent);
    scratch.write('times/.keep', '');
    await klique(scratch, 'run', '--yes', '--gate', gate).catch((error) => {
      // 3 is for a run that waits at its gate.
      if (error.code !== 3) throw error;
    });
    return await inBrowser(scratch, (page, origin) => measure(page, origin, scratch));
  } finally {
    scratch.remove();
  }
}

/** @param {Page} page @param {string} name @param {string} condition @param {number} [limit] @returns {Promise<Figure>} */
async function opening(page, name, condition, limit) {
  const [url, samples] = [page.url(), /** @type {number[]} */ ([])];
  for (let round = 0; round < OPENINGS; round++) samples.push(await timeToOpen(page, url, condition));
  return { name: `${name}, median (first: ${samples[0]?.toFixed(0)} ms)`, value: median(samples), unit: 'ms', limit };
}

/** Every response with its headers, by the browser's own count. @param {Page} page @param {string} url @param {string} condition */
async function bytesToOpen(page, url, condition) {
  await timeToOpen(page, url, condition);
  /** @type {number[]} */
  const sizes = await page.evaluate('performance.getEntries().flatMap((entry) => entry.transferSize ?? [])');
  return sizes.reduce((sum, size) => sum + size, 0);
}

/** @param {Scratch} scratch @param {string[]} args */
async function klique({ repo, env }, ...args) {
  return (await promisify(execFile)('klique', args, { cwd: repo, env, maxBuffer: 2 ** 28 })).stdout;
}
