import type { Tracker } from './tracker.ts';

const TRACKERS: readonly Tracker[] = [];

export function trackerFor(format: string | null): Tracker | null {
  return TRACKERS.find((tracker) => tracker.format === format) ?? null;
}
