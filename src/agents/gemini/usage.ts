import { dirname, join } from 'node:path';
import * as z from 'zod';
import { entriesOf } from '../../system/folders.ts';
import type { AttemptRecord, Usage } from '../adapter.ts';
import { JsonLines, matching } from '../json-lines.ts';
import { totalUsage, usageOf } from '../usage.ts';

/** `--session-id` takes any such name. It goes on a command line and into a path, so it must not pass for an option. */
export const sessionId = z.string().regex(/^\w[\w-]*$/);

const count = z.number().nonnegative().default(0);
const hookSchema = z.object({ session_id: sessionId, transcript_path: z.string().endsWith('.jsonl') });
const replySchema = z.object({
  id: z.string(),
  timestamp: z.iso.datetime().transform(Date.parse),
  tokens: z.object({ input: count, cached: count, tool: count, output: count, thoughts: count }),
});

/** Reads the transcripts, subagents' included. They also hold earlier attempts, and some replies more than once. */
export function readUsage({ events, startedMs }: AttemptRecord): Usage | null {
  const sessions = new Map<string, string>();
  for (const hook of matching(hookSchema, events)) sessions.set(hook.transcript_path, hook.session_id);
  const paths = [...sessions].flatMap(([path, session]) => {
    const subagents = join(dirname(path), session);
    return [path, ...entriesOf(subagents).map(({ name }) => join(subagents, name))];
  });
  const replies = new Map<string, Usage>();
  for (const path of new Set(paths)) {
    for (const { id, timestamp, tokens } of matching(replySchema, new JsonLines(path))) {
      const { input, cached, tool, output, thoughts } = tokens;
      if (timestamp >= startedMs)
        replies.set(id, usageOf(Math.max(0, input - cached) + tool, cached, output + thoughts));
    }
  }
  return totalUsage([...replies.values()]);
}
