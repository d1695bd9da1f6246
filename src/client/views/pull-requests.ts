import { ancestorsOf, isUnmerged } from '../../workflow/delivery/deliveries.ts';
import { isActive } from '../../workflow/queries.ts';
import type { Delivery, Run } from '../../workflow/state.ts';
import { isPolling, openPullRequests } from '../../workflow/watch/watching.ts';

// How a run's pull requests and its watch stand. These are parts of `klique status --json`.

export function watchView(run: Run, hasEngine: boolean) {
  const { watch, errand, job, settings } = run;
  // The plan's own work is over or set aside, so the run lives for the watch alone.
  const isForWatch = watch !== null && Boolean(errand?.back_to);
  const isLooking = hasEngine && isPolling(run);
  return {
    /** The run goes on until its pull requests are merged or closed. */
    watching: watch !== null,
    /** It has nothing to do but look at them. */
    only_watching: isForWatch && isLooking && !job && !run.tasks.some(isActive),
    /** Why the forge cannot be asked just now. */
    watch_trouble: isLooking ? (watch?.trouble ?? null) : null,
    can_watch: openPullRequests(run).length > 0 && (!settings.pr_command || Boolean(settings.forge)),
    /** The command that follows or resumes it. `run` would also build what is left of the plan. */
    resume_with: isForWatch ? ('watch' as const) : ('run' as const),
  };
}

export function pullRequestView(run: Run, delivery: Delivery, hasEngine: boolean) {
  const { pr, merged, is_closed: isClosed, pr_status: seen, pushed } = delivery;
  const state = pr && (merged ? ('merged' as const) : isClosed ? ('closed' as const) : ('open' as const));
  const isLooking = hasEngine && isPolling(run);
  // A sight of a closed one may be of the pull request that this one has replaced.
  const status = state === 'open' && seen?.state === 'open' ? seen : null;
  return {
    pr_state: state,
    pr_status: status && {
      ci: status.ci,
      review: status.review,
      has_conflict: status.has_conflict,
      since: status.since,
      /** A watch keeps it up to date. Otherwise it is as last seen. */
      is_live: isLooking && !run.watch?.trouble,
      /** `ci` and `has_conflict` are of another commit than the one that klique last pushed. */
      is_outdated: status.head !== null && status.head !== pushed,
    },
    /** The id of the section below whose newest commit this branch lacks. A watch restacks by itself. */
    behind: isLooking ? null : (parentAhead(run, delivery)?.id ?? null),
  };
}

function parentAhead(run: Run, delivery: Delivery): Delivery | undefined {
  const { base, stacked_on: below, errand, rewind, replaying, is_closed: isClosed } = delivery;
  const parent = below.length === 1 ? run.deliveries.find(({ id }) => id === below[0]) : undefined;
  if (!base || !parent || !isUnmerged(parent) || !isUnmerged(delivery) || base.commit === parent.tip) return undefined;
  if (isClosed || errand === 'sync' || rewind || replaying || parent.rewind || parent.replaying) return undefined;
  // A base that joins several lines of work is a merge commit, and the state does not say of what.
  const inLine = [parent, ...ancestorsOf(run, parent)];
  return ancestorsOf(run, delivery).every((other) => inLine.includes(other)) ? parent : undefined;
}
