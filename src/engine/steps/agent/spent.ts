import { dirname, join } from 'node:path';
import { adapterNamed } from '../../../agents/adapters.ts';
import { keepSpent, readSpent, type SpentAttempt } from '../../../store/attempts.ts';
import { Attempt } from '../../../supervise/attempt.ts';
import { LaunchLog } from '../../../supervise/launch-log.ts';
import { readIfPresent } from '../../../system/files.ts';
import { entriesOf, statsOf } from '../../../system/folders.ts';
import type { Op } from '../../loop/op.ts';

export const PROGRAM_FILE = 'program';

/** Records what the task's ended attempts took, once each. None of its agents may be running. */
export function countSpent(op: Op): void {
  const folder = dirname(op.folder);
  const launches = new LaunchLog(op.home.run(op.run.id));
  for (const { name } of entriesOf(folder).sort((a, b) => Number.parseInt(a.name, 10) - Number.parseInt(b.name, 10))) {
    const path = join(folder, name);
    if (!launches.hasStarted(path) || readSpent(path)) continue;
    const spent = spentBy(new Attempt(path));
    const { program, usd, ms, tokens } = spent;
    // The state first: it knows what it has counted, so a crash in between counts nothing twice.
    op.tell({
      type: 'spent',
      key: op.key,
      op: spent.op,
      program,
      usd,
      ms,
      tokens: tokens && tokens.input + tokens.output,
    });
    keepSpent(path, spent);
  }
}

function spentBy(attempt: Attempt): SpentAttempt {
  const timeOf = (path: string) => statsOf(path)?.mtimeMs;
  const startedMs = timeOf(attempt.path('started')) ?? Date.now();
  // An agent may sit at a question for hours after its last word, which is the last change of its inbox.
  const hasSpoken = entriesOf(attempt.inbox).length > 0;
  const endedMs = (hasSpoken ? timeOf(attempt.inbox) : timeOf(attempt.path('exit'))) ?? startedMs;
  const record = { events: attempt.events, output: attempt.readOutput(), folder: attempt.folder, startedMs };
  const usage = adapterNamed(attempt.adapter).usage?.(record) ?? null;
  const [op = '', ...role] = attempt.name.split('-');
  return {
    op: Number(op),
    role: role.join('-'),
    program: readIfPresent(attempt.path(PROGRAM_FILE)) ?? '',
    started_at: new Date(startedMs).toISOString(),
    ms: Math.round(Math.max(0, endedMs - startedMs)),
    tokens: usage && { input: usage.inputTokens, cached: usage.cachedTokens, output: usage.outputTokens },
    usd: usage?.usd ?? null,
  };
}
