import { backlogMd } from './backlog/backlog-md.ts';
import { checklist } from './checklist.ts';
import { localMarkdown } from './local-markdown/local-markdown.ts';
import type { Tracker } from './tracker.ts';

const TRACKERS: readonly Tracker[] = [localMarkdown, backlogMd, checklist];

/** The formats whose plan is an index of tasks that have files of their own. These get a tracking file by default. */
export const INDEXED_FORMATS = TRACKERS.filter((tracker) => tracker !== checklist).map(({ format }) => format);

export function trackerFor(format: string | null): Tracker | null {
  return TRACKERS.find((tracker) => tracker.format === format) ?? null;
}
