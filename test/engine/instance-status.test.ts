import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { InstanceWatch } from '../../src/engine/instances/status.ts';

/** Returns a tick of the monitor: the status that it finds after this long, or "no look". */
function watching() {
  const folder = mkdtempSync(join(tmpdir(), 'kq-watch-'));
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => {
    vi.useRealTimers();
    rmSync(folder, { recursive: true });
  });
  const watch = new InstanceWatch(folder);
  const tick = (ms, screen) => {
    vi.advanceTimersByTime(ms);
    return watch.needsLook(screen) ? watch.see(screen, '80x24')?.status : 'no look';
  };
  tick(1000, 'starting');
  return { watch, tick };
}

test('a tick that comes late still sees an agent settle, and after that its screen is not read', () => {
  const { tick } = watching();
  expect([1000, 9000, 1000].map((ms) => tick(ms, 'Go on? (y/n)'))).toEqual(['running', 'needs you', 'no look']);
});

test('an agent that takes a prompt without printing is running, and then ready again', () => {
  const { watch, tick } = watching();
  expect([1000, 5000, 1000].map((ms) => tick(ms, 'idle'))).toEqual(['running', 'ready', 'no look']);
  watch.stir();
  expect([1000, 2000].map((ms) => tick(ms, 'idle'))).toEqual(['running', 'ready']);
});

test('a dialog that is only laid out again for another size still waits', () => {
  const { watch, tick } = watching();
  expect([1000, 3000].map((ms) => tick(ms, 'Go on? (y/n)'))).toEqual(['running', 'needs you']);
  expect(watch.see('Go on?\n(y/n)', '38x20').status).toBe('needs you');
  expect(watch.see('Working', '38x20').status).toBe('running');
});
