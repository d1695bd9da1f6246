import { dirname, join } from 'node:path';
import { keepSpent, readSpent } from '../../../store/attempts.ts';
import { Attempt } from '../../../supervise/attempt.ts';
import { LaunchLog } from '../../../supervise/launch-log.ts';
import { entriesOf } from '../../../system/folders.ts';
import type { Pane } from '../../../system/tmux/session.ts';
import { meanwhile } from '../../../system/wait.ts';
import { endWatch, type Op, taskTag } from '../../loop/op.ts';
import { withSecondStopped } from './second-review.ts';

/** Ends every process of the task's agent and checks, and records what its attempts took. The session stays. */
export async function stopAgent(op: Op, seen?: Pane | null): Promise<void> {
  const { lease } = op.worktree;
  if (lease.stopped === taskTag(op)) return endWatch(op);
  await withSecondStopped(op, () => op.agent.stop(seen));
  await meanwhile(endWatch(op), () => countSpent(op));
  lease.stopped = taskTag(op);
}

/** Each attempt is counted once. */
function countSpent(op: Op): void {
  const folder = dirname(op.worktree.folder);
  const launches = new LaunchLog(op.home.run(op.run.id));
  for (const { name } of entriesOf(folder).sort((a, b) => Number.parseInt(a.name, 10) - Number.parseInt(b.name, 10))) {
    const path = join(folder, name);
    if (!launches.hasStarted(path) || readSpent(path)) continue;
    const { program, startedMs, endedMs, usage } = new Attempt(path).readUsage();
    const [number = '', ...role] = name.split('-');
    const spent = {
      op: Number(number),
      program,
      ms: Math.round(Math.max(0, endedMs - startedMs)),
      usd: usage?.usd ?? null,
    };
    // The state is told first. It knows what it has counted, so a crash in between counts nothing twice.
    op.tell({ type: 'spent', key: op.key, ...spent, tokens: usage && usage.inputTokens + usage.outputTokens });
    const tokens = usage && { input: usage.inputTokens, cached: usage.cachedTokens, output: usage.outputTokens };
    keepSpent(path, { ...spent, role: role.join('-'), started_at: new Date(startedMs).toISOString(), tokens });
  }
}
