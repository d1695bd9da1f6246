import type { Home } from '../../store/home.ts';
import { statsOf } from '../../system/folders.ts';

export const LATELY_MS = 24 * 60 * 60_000;

/** When a finished run was last saved, which is at its end or later. That is known without reading the run. */
export function savedMsOf(home: Home, id: string): number {
  return statsOf(home.run(id, 'run.json'))?.mtimeMs ?? 0;
}

export function endedLately(home: Home, id: string, nowMs = Date.now()): boolean {
  return nowMs - savedMsOf(home, id) < LATELY_MS;
}
