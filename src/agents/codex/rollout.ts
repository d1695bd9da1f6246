import { basename, join } from 'node:path';
import * as z from 'zod';
import { readEnds } from '../../system/files.ts';
import { entriesOf, statsOf } from '../../system/folders.ts';
import { JsonLines, matching } from '../json-lines.ts';
import { usageOf } from '../usage.ts';
import type { LaunchRecord } from './launch.ts';

// A rollout is Codex's own record of a conversation. No hook tells of an API error or of tokens, and the person may
// not have trusted the hooks at all.

const DAY_MS = 86_400_000;
const QUARTER_HOUR_MS = 900_000;
const MAX_READERS = 200;
const HEAD_BYTES = 200_000;
const NAME = /^rollout-.*-([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\.jsonl$/;

const window = z.object({ used_percent: z.number(), resets_at: z.number().nullish() }).nullish();
const errorSchema = z.object({
  message: z.string(),
  codex_error_info: z
    .union([z.string(), z.record(z.string(), z.object({ http_status_code: z.number().nullish() }))])
    .nullish()
    .catch(null),
});
const usageSchema = z
  .object({ input_tokens: z.number(), cached_input_tokens: z.number(), output_tokens: z.number() })
  .transform(({ input_tokens: input, cached_input_tokens: cached, output_tokens: output }) =>
    usageOf(input - cached, cached, output),
  );
const entrySchema = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['task_started', 'turn_aborted']) }),
  z.object({
    type: z.literal('task_complete'),
    error: errorSchema.nullish(),
    atMs: z.number(),
    /** How far Codex's clock is ahead of UTC. */
    zoneMs: z.number().optional().catch(undefined),
  }),
  z.object({ type: z.literal('token_count'), rate_limits: z.object({ primary: window, secondary: window }) }),
  z.object({
    type: z.literal('item_completed'),
    thread_id: z.uuid(),
    item: z.object({ type: z.literal('UserMessage'), content: z.array(z.object({ text: z.string().optional() })) }),
  }),
  z.object({ type: z.literal('token_usage_record'), usage: usageSchema }),
]);
const lineSchema = z.object({ timestamp: z.string(), type: z.string(), payload: z.looseObject({}) });

export type Entry = z.infer<typeof entrySchema>;
export type TurnError = z.infer<typeof errorSchema>;

const readers = new Map<string, { lines: JsonLines; entries: Entry[] }>();

/** What has been added to a rollout since the launch. */
export function readRollout(path: string, launchedMs: number): Entry[] {
  const key = `${launchedMs} ${path}`;
  const rollout = readers.get(key) ?? { lines: new JsonLines(path), entries: [] };
  readers.delete(key);
  readers.set(key, rollout);
  for (const stale of [...readers.keys()].slice(0, -MAX_READERS)) readers.delete(stale);
  const zoneMs = zoneOf(basename(path));
  for (const { timestamp, type, payload } of matching(lineSchema, rollout.lines)) {
    const atMs = Date.parse(timestamp);
    const entry = atMs >= launchedMs && entrySchema.safeParse({ type, ...payload, atMs, zoneMs }).data;
    if (entry) rollout.entries.push(entry);
  }
  return statsOf(path) ? rollout.entries : [];
}

/** The rollout of this conversation, or else of the first that began in the worktree after the launch. */
export function findRollout(launch: LaunchRecord, thread = launch.resume): string | undefined {
  const { sessions, ownSessions, worktree, launchedMs } = launch;
  // The folders are by local date, and the agent's time zone may not be the engine's.
  const days = [-1, 0, 1].map((offset) => new Date((thread ? timeOf(thread) : launchedMs) + offset * DAY_MS));
  const folders = [ownSessions ?? [], sessions]
    .flat()
    .flatMap((root) => days.map((day) => join(root, ...(day.toJSON() ?? '').slice(0, 10).split('-'))));
  const files = folders.flatMap((folder) => {
    return entriesOf(folder).flatMap(({ name }) => {
      const id = NAME.exec(name)?.[1];
      return id ? { id, path: join(folder, name) } : [];
    });
  });
  if (thread) return files.find(({ id }) => id === thread)?.path;
  return files
    .filter(({ id }) => timeOf(id) >= launchedMs)
    .sort((a, b) => timeOf(a.id) - timeOf(b.id))
    .find(({ path }) => beganIn(path, worktree))?.path;
}

/** Where the engine finds a rollout that Codex has named, whose path ends in a year, a month, a day and a file. */
export function outsidePath({ ownSessions }: LaunchRecord, path: string): string {
  const own = ownSessions && join(ownSessions, ...path.split('/').slice(-4));
  return own && statsOf(own) ? own : path;
}

function beganIn(path: string, worktree: string): boolean {
  const [first = ''] = statsOf(path)?.isFile() ? readEnds(path, HEAD_BYTES, 0).split('\n', 1) : [];
  return first.includes(`"cwd":${JSON.stringify(worktree)}`);
}

/** A rollout's name has the time of its start twice: by Codex's clock, and in the id. NaN for any other name. */
function zoneOf(name: string): number {
  const localMs = Date.parse(name.replace(/^rollout-(.+T\d\d)-(\d\d)-(\d\d)-.*/, '$1:$2:$3Z'));
  return Math.round((localMs - timeOf(NAME.exec(name)?.[1] ?? '')) / QUARTER_HOUR_MS) * QUARTER_HOUR_MS;
}

/** A conversation's id is a version 7 UUID, which starts with the time when it was made. */
function timeOf(id: string): number {
  return Number.parseInt(id.replace('-', '').slice(0, 12), 16);
}
