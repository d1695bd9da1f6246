import { dirname } from 'node:path';
import * as z from 'zod';
import { messageOf } from '../errors.ts';
import { decodeText } from '../system/encoding.ts';
import { statsOf } from '../system/folders.ts';
import { readWithin } from '../system/within.ts';
import { oneLine } from '../text/printable.ts';
import { clip } from '../text/words.ts';
import { MAX_REPORT_BYTES, statusesOf } from './inbox.ts';

// The state keeps reports and has to stay small, so they are cut to these sizes. The report's file keeps the rest.
const MAX_TEXT = 4000;
const MAX_ITEMS = 50;
const MAX_LIST_TEXT = 20_000;

// This gives one zod issue for the whole list. With one for each bad item, a long list overflows the stack.
const list = z
  .custom<string[]>(
    (items) => Array.isArray(items) && items.every((item) => typeof item === 'string'),
    'expected a list of strings',
  )
  .nullish();
const reportSchema = z.object({
  status: z.enum(['complete', 'blocked', 'failed', 'approved', 'needs-changes']),
  summary: z.string().nullish(),
  issues: list,
  notes: list,
  unverified: list,
  fold: list,
  // An agent is as likely to write a task's id as a number, and a single one with no list.
  needs: z.preprocess((ids) => [ids ?? []].flat().map((id) => (typeof id === 'number' ? String(id) : id)), list),
});

/** The report, or its problem as the end of "a report that ...". Null when there is no file. */
export function readReport(path: string, role: string) {
  const stats = statsOf(path);
  if (!stats) return null;
  if (stats.size > MAX_REPORT_BYTES) return { problem: 'is over the limit of 1 MB' };
  const bytes = readWithin(dirname(path), path, MAX_REPORT_BYTES);
  if (!bytes) return { problem: 'is not a file' };
  let json: unknown;
  try {
    json = JSON.parse(decodeText(bytes));
  } catch (error) {
    return { problem: `is not valid JSON (${clip(oneLine(messageOf(error)), 100)})` };
  }

  const { data, error } = reportSchema.safeParse(json);
  const badField = error?.issues.find(({ path: [field] }) => field && field !== 'status');
  if (badField) return { problem: `has a bad "${badField.path.join('.')}" (${badField.message})` };
  if (!data || !statusesOf(role).includes(data.status)) {
    return { problem: `has no "status" out of ${statusesOf(role).join(', ')}` };
  }
  const { status, summary, issues, notes, unverified, fold, needs } = data;
  const items = (given: string[] | null | undefined) => shortenList(given ?? [], path);
  const lists = { issues: items(issues), notes: items(notes), unverified: items(unverified) };
  const toFold = fold?.length ? { fold: items(fold) } : {};
  const needed = needs?.length ? { needs: items(needs.flatMap((ids) => ids.split(','))) } : {};
  return { report: { status, summary: shorten(summary?.trim() ?? '', path), ...lists, ...toFold, ...needed } };
}

function shorten(text: string, path: string): string {
  return text.length > MAX_TEXT ? `${clip(text, MAX_TEXT)} (the rest is in ${path})` : text;
}

function shortenList(given: readonly string[], path: string): string[] {
  const items = given.map((item) => item.trim()).filter(Boolean);
  const kept = items.slice(0, MAX_ITEMS).map((item) => shorten(item, path));
  while (kept.join('').length > MAX_LIST_TEXT) kept.pop();
  return items.length > kept.length ? [...kept, `${items.length - kept.length} more are in ${path}`] : kept;
}
