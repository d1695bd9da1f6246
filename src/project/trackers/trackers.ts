import { backlogMd } from './backlog/backlog-md.ts';
import { checklist } from './checklist.ts';
import { localMarkdown } from './local-markdown/local-markdown.ts';
import { cursor } from './records/cursor.ts';
import { gsd } from './records/gsd.ts';
import { ralph } from './records/ralph.ts';
import { taskMaster } from './records/task-master.ts';
import type { RecordTracker, Tracker } from './tracker.ts';

const TRACKERS: readonly Tracker[] = [localMarkdown, backlogMd, checklist];

/** The first that knows a file reads it. */
export const RECORD_TRACKERS: readonly RecordTracker[] = [ralph, taskMaster, cursor, gsd];

/** The formats whose plan is an index of tasks that have files of their own. These get a tracking file by default. */
export const INDEXED_FORMATS = TRACKERS.filter((tracker) => tracker !== checklist).map(({ format }) => format);

export function trackerFor(format: string | null): RecordTracker | null {
  return [...TRACKERS, ...RECORD_TRACKERS].find((tracker) => tracker.format === format) ?? null;
}
