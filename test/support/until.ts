import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

/** Waits for a condition and returns its value. The limit only turns a hang into a failure that says what was awaited. */
export async function until(what, condition, context = () => '', limitMs = 60_000) {
  const deadline = Date.now() + limitMs;
  // Many conditions start a process, so a long wait asks less often and leaves the cores to what it waits for.
  for (let pauseMs = 20; ; pauseMs = Math.min(pauseMs * 1.5, 300)) {
    const value = await condition();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.\n${await context()}`);
    await sleep(pauseMs);
  }
}

export function isAlive(pid) {
  const { stdout } = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' });
  return stdout.trim() !== '' && !stdout.trim().startsWith('Z');
}
