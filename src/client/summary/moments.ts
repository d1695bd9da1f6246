import { readMilestone } from '../../store/format-1/history.ts';
import { type Milestone, milestoneOf } from '../../workflow/milestones.ts';
import type { Entry } from '../../workflow/state.ts';

export interface Moment {
  at: number;
  milestone: Milestone;
  /** The task's key, or null for the run as a whole. */
  key: string | null;
}

export interface RecordedMoment extends Moment {
  entry: Entry;
}

export function momentsOf(entries: readonly Entry[]): RecordedMoment[] {
  let latest = 0;
  return entries.flatMap((entry) => {
    // A clock that was set back must not make a stage end before it began.
    latest = Math.max(latest, Date.parse(entry.at));
    const milestone = entry.kind === 'format_1' ? readMilestone(entry) : milestoneOf(entry);
    return milestone ? [{ at: latest, milestone, key: entry.key, entry }] : [];
  });
}
