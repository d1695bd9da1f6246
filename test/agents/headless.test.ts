import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Headless } from '../../src/agents/headless.ts';

test('a launcher that has opened its exit file, and not yet written the status, is still alive', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'kq-headless-'));
  const host = new Headless(folder);
  await host.spawn(['sleep', '600'], 'first');
  const { pid } = await host.pane();
  onTestFinished(() => {
    process.kill(pid, 'SIGKILL');
    rmSync(folder, { recursive: true });
  });
  writeFileSync(join(folder, 'first', 'exit'), '');
  expect((await host.pane()).isDead).toBe(false);
  writeFileSync(join(folder, 'first', 'exit'), '0\n');
  expect((await host.pane()).isDead).toBe(true);
});
