import { backlogMd } from './backlog/backlog-md.ts';
import { checklist } from './checklist.ts';
import { localMarkdown } from './local-markdown/local-markdown.ts';
import type { Tracker } from './tracker.ts';

const TRACKERS: readonly Tracker[] = [localMarkdown, backlogMd, checklist];

export function trackerFor(format: string | null): Tracker | null {
  return TRACKERS.find((tracker) => tracker.format === format) ?? null;
}
