import { backlogMd } from './backlog-md.ts';
import { localMarkdown } from './local-markdown.ts';
import type { Tracker } from './tracker.ts';

const TRACKERS: readonly Tracker[] = [localMarkdown, backlogMd];

export function trackerFor(format: string | null): Tracker | null {
  return TRACKERS.find((tracker) => tracker.format === format) ?? null;
}
