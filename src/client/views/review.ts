import { describeGivenWork, findingsPrompt, nameOfWork, verdictDetail, verdictLine } from '../../wording/review.ts';
import type { ReviewOfWork, Run } from '../../workflow/state.ts';
import { faultsOf, reviewCommand } from '../../workflow/task/review.ts';
import { alertView } from './alerts.ts';

/** A run's `review` in `klique status --json`, which scripts rely on. */
export type ReviewView = ReturnType<typeof viewOf>;

/** A run, with what only a look at the repository can tell. */
export type ReadRun = Run & { isPassOutdated?: boolean };

export function reviewView({ review, isPassOutdated = false }: ReadRun): ReviewView | null {
  return review && viewOf(review, isPassOutdated);
}

function viewOf(review: ReviewOfWork, isPassOutdated: boolean) {
  const { of, commit, tree, has_uncommitted, base, verdict } = review;
  return {
    kind: of.kind,
    name: of.name,
    /** The instance's id. */
    instance: of.kind === 'instance' ? of.id : null,
    commit,
    tree,
    has_uncommitted,
    base: base.name,
    base_commit: base.commit,
    /** What was reviewed, in words. */
    subject: `${nameOfWork(review)}: ${describeGivenWork(review)}`,
    /** The command that shows the verdict again. */
    command: reviewCommand(review, '--last'),
    /** Null until the review has ended. */
    verdict: verdict && {
      passed: verdict.passed,
      /** One line, and then all that was found. */
      text: isPassOutdated
        ? `No longer passed: the ${of.kind} has changed since, or is gone.`
        : verdictLine(review, verdict),
      detail: verdictDetail(review, verdict),
      faults: faultsOf(review, verdict).map(([fault]) => fault),
      checks: verdict.checks.map(({ command, passed, ending, tail, log }) => ({
        command,
        passed,
        ending,
        output: tail,
        log,
      })),
      obstacles: verdict.obstacles,
      unformatted: review.unformatted,
      alerts: verdict.alerts.map(alertView),
      reviews: [
        ...verdict.reviews.map(({ by, approved, issues, notes }) => ({
          by,
          status: approved ? 'approved' : 'needs-changes',
          issues,
          notes,
        })),
        ...[...review.unheard.map(({ by }) => by), ...verdict.unasked].map((by) => ({
          by,
          status: 'no-report',
          issues: [],
          notes: [],
        })),
      ],
      /** There are findings, and an instance to send them to. */
      can_send: of.kind === 'instance' && findingsPrompt(review, verdict) !== null,
    },
  };
}
