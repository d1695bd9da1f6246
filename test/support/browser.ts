import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { findProgram } from '../../src/system/environment/environment.ts';

/** Headless, with an empty profile and a scratch HOME. Resolves to Playwright's browser. */
export async function launchChromium() {
  const names = [process.env.KLIQUE_CHROMIUM ?? 'chromium', 'chromium-browser'];
  const executablePath = names.map((name) => findProgram(name, { PATH: process.env.PATH }, '/')).find(Boolean);
  if (!executablePath)
    throw new Error('These tests need Chromium. Install it ("apt-get install chromium"), or set KLIQUE_CHROMIUM.');
  const home = mkdtempSync(join(tmpdir(), 'kq-chromium-'));
  const browser = await chromium.launch({
    executablePath,
    env: { HOME: home, PATH: '/usr/bin:/bin' },
    // No name resolves, so neither the page nor Chromium itself reaches anything but loopback.
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
    ],
  });
  return browser.on('disconnected', () => rmSync(home, { recursive: true, force: true, maxRetries: 10 }));
}
