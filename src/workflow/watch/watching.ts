import type { Delivery, Run, WatchTerms } from '../state.ts';

/** A watch keeps a run going for as long as one of its pull requests is open. */

export function openPullRequests({ deliveries }: Run): Delivery[] {
  return deliveries.filter(({ pr, merged, is_closed: isClosed }) => pr && !merged && !isClosed);
}

export function hasSomethingToWatch(run: Run): boolean {
  return run.watch !== null && openPullRequests(run).length > 0;
}

/** Whether the forge is to be polled now. While a change of git's settings is in doubt, so is the forge's address. */
export function isPolling(run: Run): boolean {
  const isFree = run.mode === 'running' && !run.question && run.git_changes.length === 0;
  return isFree && run.watch?.is_agreed === true && hasSomethingToWatch(run);
}

export function watchTerms({ settings }: Run): WatchTerms {
  return { rounds: settings.max_fix_rounds, bots: settings.trusted_bots };
}
