import type { Home } from '../../store/home.ts';
import { readRunningCheck } from '../../store/running-check.ts';
import { oneLine, plainOutput } from '../../text/printable.ts';
import { keyOfDelivery } from '../../workflow/delivery/deliveries.ts';
import { wantedJob } from '../../workflow/next.ts';
import type { Run, Task } from '../../workflow/state.ts';
import { checkingOp } from './activity.ts';

/** A check that is running: its command on one line, and the end of its output. Both are safe for a terminal. */
export interface LiveCheck {
  /** Whose check it is: a task's address, or null for a whole branch. */
  task: string | null;
  command: string;
  output: string;
}

/** The first check that is running for one of these tasks, or for the branch of one. It reads `bytes` of the log. */
export function liveCheckOf(home: Home, run: Run, tasks: readonly Task[], bytes: number): LiveCheck | null {
  const ops = tasks.flatMap((task): { task: string | null; key: string; op: number }[] => {
    const op = checkingOp(run, task);
    return op === null ? [] : [{ task: task.address, key: task.key, op }];
  });
  const job = wantedJob(run);
  if (job && tasks.some(({ delivery }) => delivery === job.delivery))
    ops.push({ task: null, key: keyOfDelivery(job.delivery), op: job.op });
  for (const one of ops) {
    const check = readRunningCheck(home, run.id, one, bytes);
    if (!check) continue;
    const command = oneLine(check.command) + (check.purpose ? ` (${oneLine(check.purpose)})` : '');
    // A progress bar may end on the return that comes before its next frame.
    return { task: one.task, command, output: plainOutput(check.output.trimEnd()).trimEnd() };
  }
  return null;
}
