import { KliqueError } from '../../errors.ts';
import type { Change } from '../change.ts';
import { deliveryOf } from '../delivery/deliveries.ts';
import { requestSync } from '../delivery/sync-and-fix.ts';
import { isActive, isFix, isMaintenanceOnly, nameOf } from '../queries.ts';
import type { Run, Task } from '../state.ts';
import { forgetSyncs } from './sights.ts';
import { unmergedPullRequests } from './watching.ts';

/** `klique watch`. A plan that is running goes on, and any other runs for the watch alone. */
export function requestWatch(change: Change, yes: boolean): void {
  const { run } = change;
  const isOwnWorkRunning = run.mode === 'running' && !isMaintenanceOnly(run);
  if (!isOwnWorkRunning && unmergedPullRequests(run).length === 0) {
    const cure = 'To build what is left and see it through: klique run --watch';
    throw new KliqueError(`${run.name} has no open pull request.`, cure, 1);
  }
  const active = run.tasks.filter(isActive);
  const own = run.mode !== 'running' && !isMaintenanceOnly(run) && active.find((task) => !isUpkeep(run, task));
  if (own)
    throw new KliqueError(`${nameOf(own)} is under way, and the run is ${run.mode}.`, 'Use klique run --watch.', 1);
  beginWatching(run);
  if (yes && run.watch) run.watch.yes = true;
  // Whatever has happened while nobody watched is caught up with first.
  requestSync(change, true);
}

/** Whether the task is for a pull request as it stands, and builds no more of the plan. */
function isUpkeep(run: Run, task: Task): boolean {
  const { pr, replaying } = deliveryOf(run, task);
  return pr !== null && (isFix(task) || replaying?.includes(task.key) === true);
}

export function beginWatching(run: Run): void {
  if (run.settings.pr_command && !run.settings.forge) {
    const cure = 'Set "forge" in the config as well, so that klique can read it.';
    throw new KliqueError('klique cannot watch a pull request that pr_command opens.', cure);
  }
  if (run.watch) return;
  run.watch = { is_agreed: false, trouble: null };
  for (const delivery of run.deliveries) forgetSyncs(delivery);
}

export function stopWatching(run: Run): void {
  run.watch = null;
  for (const delivery of run.deliveries) if (delivery.feedback?.doubt) delivery.feedback = null;
}

export function noteTrouble(change: Change, problem: string | null): void {
  const { run } = change;
  const { watch, job } = run;
  if (!watch || watch.trouble === problem) return;
  watch.trouble = problem;
  change.record(null, { kind: 'forge_trouble', problem });
  // A job may have failed for the same reason, and nobody may be there to retry. One that is dropped is still due.
  const needsForge = job?.kind === 'sync' || job?.kind === 'publish';
  if (problem === null && needsForge && job.question?.kind === 'error') run.job = null;
}
