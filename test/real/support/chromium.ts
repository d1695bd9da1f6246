import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findProgram } from '../../../src/system/environment/environment.ts';
import { PLAYWRIGHT, pathOf } from './install.ts';

/** Headless, with an empty profile and a scratch HOME. Resolves to Playwright's browser. */
export async function launchChromium() {
  const names = [process.env.KLIQUE_CHROMIUM ?? 'chromium', 'chromium-browser'];
  const executablePath = names.map((name) => findProgram(name, { PATH: process.env.PATH }, '/')).find(Boolean);
  if (!executablePath)
    throw new Error('These tests need Chromium. Install it ("apt-get install chromium"), or set KLIQUE_CHROMIUM.');
  const { chromium } = createRequire(realpathSync(pathOf(PLAYWRIGHT)))('playwright-core');
  const home = mkdtempSync(join(tmpdir(), 'kq-chromium-'));
  const browser = await chromium.launch({
    executablePath,
    env: { HOME: home, PATH: '/usr/bin:/bin' },
    args: ['--disable-gpu', '--disable-quic'],
  });
  return browser.on('disconnected', () => rmSync(home, { recursive: true, force: true, maxRetries: 10 }));
}
