import { shellQuote } from '../../text/shell-quote.ts';
import { firstLine } from '../../text/words.ts';
import { commandFor, kliqueIn } from '../../wording/commands.ts';
import { describePrStatus } from '../../wording/watch.ts';
import type { DeliveryView } from './views.ts';

// The words in which the CLI, the screen and the summary show a pull request.

/** Something that keeps a pull request from being merged as it is. `command` is its cure, unless a watch sees to it. */
export interface Snag {
  kind: 'ci' | 'changes_requested' | 'conflict' | 'closed' | 'behind';
  text: string;
  command: string | null;
}

export const SNAG_NAMES: Record<Snag['kind'], string> = {
  closed: 'closed',
  conflict: 'conflict',
  ci: 'CI failed',
  changes_requested: 'changes requested',
  behind: 'needs a sync',
};

/** How the pull request stands, as in "open: CI passed, approved". Null when there is none. */
export function prText(delivery: DeliveryView): string | null {
  const { pr_state: state, pr_status: status } = delivery;
  if (state === 'closed') return 'closed without a merge';
  return status ? `open: ${prFacts(status)}${lastSeen(delivery)}` : state;
}

export function prFacts(status: NonNullable<DeliveryView['pr_status']>): string {
  if (!status.is_outdated) return describePrStatus({ ...status, state: 'open' });
  const review = status.review && describePrStatus({ ...status, state: 'open', ci: 'none', has_conflict: false });
  return ['CI not seen for the last push', review].filter(Boolean).join(', ');
}

/** The gravest comes first. */
export function snagsOf(delivery: DeliveryView, plan: string, repo: string | null = null): Snag[] {
  const { id, label, pr_state: state, pr_status: status, behind } = delivery;
  const [klique, path] = [kliqueIn(repo), shellQuote(plan)];
  const ofCommit = status?.is_outdated ? null : status;
  const seen = (kind: Snag['kind'], text: string, cure: string): Snag => ({
    kind,
    text: `${text}${lastSeen(delivery)}.`,
    command: status?.is_live ? null : cure,
  });
  const [fix, sync] = [commandFor({ repo, plan }, 'fix', id), `${klique} sync ${path}`];
  const snags: (Snag | false | null | undefined)[] = [
    state === 'closed' && {
      kind: 'closed',
      text: `${label} was closed without a merge. If you reopen it, sync afterwards.`,
      command: sync,
    },
    ofCommit?.has_conflict && seen('conflict', `${label} conflicts with its base`, `${klique} watch ${path}`),
    ofCommit?.ci === 'failed' && seen('ci', `CI has failed on ${label}`, fix),
    status?.review === 'changes_requested' && seen('changes_requested', `A review of ${label} requests changes`, fix),
    behind !== null && {
      kind: 'behind',
      text: `${label} lacks the newest commit of PR ${behind}, which it is stacked on.`,
      command: sync,
    },
  ];
  return snags.flatMap((snag) => snag || []);
}

export function watchTroubleText(problem: string): string {
  return `The watch is held up: ${firstLine(problem)}`;
}

/** The state has no time of the last look, only of the first one that saw this. */
function lastSeen({ pr_status: status }: DeliveryView): string {
  if (!status || status.is_live) return '';
  const since = new Date(status.since);
  return ` (as last seen; so since ${since.toDateString().slice(4, 10)}, ${since.toTimeString().slice(0, 5)})`;
}
