import { awaitsBase } from '../../workflow/queries.ts';
import type { Run } from '../../workflow/state.ts';
import { openPullRequests } from '../../workflow/watch/watching.ts';

// Why a run stays, whether it is on this machine or on another host.

export function unfinishedAs({ mode }: Run): string {
  return mode === 'running' ? 'under way' : `${mode}, not finished`;
}

export function whyAwaitsMerge(run: Run): string | null {
  return openPullRequests(run).length > 0 ? 'it has an open pull request; klique sync notices a merge' : null;
}

export function whyStoodOn(id: string, others: readonly Run[]): string | null {
  const above = others.find((run) => awaitsBase(run) && run.queue?.stack_on?.id === id);
  return above ? `${above.name} waits in the queue to start on its work` : null;
}
