import type { Fact, Report, Reviewer } from './state.ts';
import { blockingChecks } from './task/checks.ts';

/** A point in the history at which a task or the run begins to spend its time on something else. */
export type Milestone =
  /** With `goesOn`, the implementer takes up the round that a wrong guess broke off. */
  | { kind: 'implementing'; isFix: boolean; goesOn?: true }
  | (Fact & { kind: 'reviewing' | 'held_back' | 'crowded' })
  | ({ kind: 'reviewed'; by: Reviewer; approved: boolean } & Pick<Report, 'summary' | 'issues' | 'notes'>)
  | { kind: 'refused'; by: 'checks' | 'alerts' | 'commit hook' | 'replay' }
  | { kind: 'asked' | 'deferred' | 'answered'; id: string | null }
  | { kind: 'begun' | 'all_approved' | (typeof PLAIN)[number][0] };

/** The milestones that need no data, each with the facts that mean it. */
const PLAIN = [
  ['resumed', ['resumed']],
  ['pausing', ['pausing']],
  ['lost', ['environment_lost']],
  ['stopped', ['stopped']],
  ['finished', ['finished', 'watch_over', 'review_over']],
  ['watching', ['watching']],
  ['enqueued', ['enqueued']],
  ['turn_came', ['turn_came']],
  ['moved_on', ['agreed', 'opened', 'pr_found', 'published', 'kept', 'merged']],
  ['moved_on', ['synced', 'restacked', 'nothing_to_sync']],
  ['visited', ['visited']],
  ['limited', ['waiting']],
  ['freed', ['wait_over']],
  ['checking', ['implemented', 'checks_added', 'tree_changed', 'visit_changed']],
  ['checked', ['base_passed']],
  ['approved', ['approved']],
  ['queued', ['queued']],
  ['admitted', ['admitted']],
  ['replayed', ['replayed']],
  ['ended', ['committed', 'discarded', 'unchanged', 'judged']],
] as const satisfies [string, Fact['kind'][]][];

export function milestoneOf(fact: Fact): Milestone | null {
  switch (fact.kind) {
    case 'implementing':
      return { kind: 'implementing', isFix: fact.is_fix };
    case 'reviewing':
    case 'held_back':
    case 'crowded':
      return fact;
    case 'reviewed':
      return { ...fact.report, kind: 'reviewed', by: fact.by, approved: fact.report.status === 'approved' };
    case 'checked':
      return blockingChecks(fact).length > 0 ? { kind: 'refused', by: 'checks' } : { kind: 'checked' };
    case 'obstructed':
      return { kind: 'refused', by: 'checks' };
    case 'alerted':
      return fact.goes_back ? { kind: 'refused', by: 'alerts' } : null;
    case 'hook_refused':
      return { kind: 'refused', by: 'commit hook' };
    case 'replay_conflict':
      return { kind: 'refused', by: 'replay' };
    case 'asked': {
      const { question } = fact;
      return { kind: 'is_committed' in question && question.is_committed ? 'deferred' : 'asked', id: question.id };
    }
    case 'answered':
      return fact.choice === 'auto' ? { kind: 'all_approved' } : fact;
    case 'moved':
    case 'question_closed':
      return { kind: 'answered', id: null };
    case 'fresh_checked':
      return fact.checks.every(({ passed }) => passed) ? { kind: 'moved_on' } : null;
    default: {
      const [kind] = PLAIN.find(([, facts]) => facts.some((one) => one === fact.kind)) ?? [];
      return kind ? { kind } : null;
    }
  }
}
