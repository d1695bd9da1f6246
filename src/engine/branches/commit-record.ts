import { readOverride } from '../../store/format-1/overrides.ts';
import type { TaskCommit } from '../../system/git/commits/trailers.ts';
import type { CommitRecord } from '../../workflow/events.ts';
import { alerts } from '../../workflow/state/alerts.ts';

/** What a task's commit says of it. An alert of a kind that only a newer klique knows is left out. */
export function recordOf(commit: TaskCommit | undefined): CommitRecord {
  return {
    overrides: commit?.overrides.map(readOverride) ?? [],
    alerts: commit?.alerts.flatMap((alert) => alerts.safeParse([alert]).data ?? []) ?? [],
  };
}
