import { tasksOf } from '../delivery/deliveries.ts';
import { isFix, isMaintenanceOnly, isOpen, mayStartWork } from '../queries.ts';
import type { Delivery, Run, WatchTerms } from '../state.ts';

/** A watch keeps a run going for as long as one of its pull requests is open. */

/** A check that waits for somebody's approval never ends. So many intervals on, it is no longer waited for. */
const PATIENCE = 40;

/** A closed one is looked at too, since it may be reopened. */
export function unmergedPullRequests({ deliveries }: Run): Delivery[] {
  return deliveries.filter(({ pr, merged }) => pr && !merged);
}

export function openPullRequests(run: Run): Delivery[] {
  return unmergedPullRequests(run).filter(({ is_closed: isClosed }) => !isClosed);
}

export function hasSomethingToWatch(run: Run): boolean {
  return run.watch !== null && openPullRequests(run).length > 0;
}

/** Whether the forge is to be polled now. While a change of git's settings is in doubt, so is the forge's address. */
export function isPolling(run: Run): boolean {
  return mayStartWork(run) && run.watch?.is_agreed === true && hasSomethingToWatch(run);
}

/** Whether a task is about to change the branch. A run that only watches never gets to the plan's own. */
export function hasTaskAhead(run: Run, delivery: Delivery): boolean {
  const buildsPlan = !isMaintenanceOnly(run);
  return tasksOf(run, delivery).some((task) => isOpen(task) && (buildsPlan || isFix(task)));
}

export function patienceMs({ settings }: Run): number {
  return PATIENCE * settings.watch_seconds * 1000;
}

export function watchTerms({ settings }: Run): WatchTerms {
  return { rounds: settings.max_fix_rounds, bots: settings.trusted_bots };
}
