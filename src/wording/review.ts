import { oneLine } from '../text/printable.ts';
import { bullets, count, indent, paragraphs, shortId, someOf } from '../text/words.ts';
import type { GivenWork, ReviewOfWork, Trouble, Verdict } from '../workflow/state.ts';
import { type Fault, faultsOf } from '../workflow/task/review.ts';
import { alertList } from './alerts.ts';
import { checkList, describeTrouble, listed, ROLE_NAMES } from './terms.ts';

// The words for `klique review`.

export const PURPOSES: Record<GivenWork['purpose'], string> = {
  text: 'the text that you gave',
  prompts: "the instance's title and prompts",
  commits: 'its commit messages',
};
export const NO_CHECKS = 'No check covers this work. "verify" in .klique/config.json names the project\'s own tests.';
export const NO_REVIEWERS = 'No reviewer reads this work, since "reviews" in the config is empty.';

const MAX_FILES = 30;
const FAULTS: Record<Fault, (amount: number) => string> = {
  cut_short: () => 'it was stopped before the end',
  altered: () => "the files changed in klique's worktree",
  obstacles: (amount) => `${count(amount, 'problem')} kept it from being checked`,
  checks: (amount) => count(amount, 'failed check'),
  unformatted: (amount) => count(amount, 'unformatted file'),
  alerts: (amount) => count(amount, 'alert'),
  refusals: (amount) => `changes asked for by ${count(amount, 'reviewer')}`,
  unheard: (amount) => `no report from ${count(amount, 'reviewer')}`,
  unasked: (amount) => `${count(amount, 'reviewer')} not started`,
  nothing_ran: () => 'no check and no reviewer is configured',
};

export function nameOfWork({ of }: GivenWork): string {
  return of.kind === 'instance' ? `the instance "${oneLine(of.name)}"` : oneLine(of.name);
}

export function describeGivenWork({ commit, tree, has_uncommitted: hasMore, base }: GivenWork): string {
  const files = `commit ${shortId(commit)}${hasMore ? ' with its uncommitted files' : ''} (tree ${shortId(tree)})`;
  return `${files}, against ${oneLine(base.name)} at ${shortId(base.commit)}`;
}

/** The result completes "The reviewer ...". */
export function describeUnheard(trouble: Trouble): string {
  return trouble.kind === 'tampered' ? 'changed files, so its review does not count' : describeTrouble(trouble);
}

export function verdictLine(review: ReviewOfWork, verdict: Verdict): string {
  const reasons = faultsOf(review, verdict).map(([fault, amount]) => FAULTS[fault](amount));
  return verdict.passed ? 'Passed.' : `Not passed: ${reasons.join(', ')}.`;
}

/** All that was found, and what was not looked at. */
export function verdictDetail(review: ReviewOfWork, verdict: Verdict): string {
  const { checks, reviews, unasked, obstacles, is_cut_short: isCutShort } = verdict;
  const reviewers = [
    ...reviews.map(({ by, approved, issues, notes }) => {
      const lists = [listed('Issues', issues), listed('Notes', notes)]
        .filter(Boolean)
        .map((list) => indent(list, '    '));
      return [
        `${approved ? '✓' : '✗'} the ${ROLE_NAMES[by]} ${approved ? 'approves' : 'asks for changes'}`,
        ...lists,
      ].join('\n');
    }),
    ...review.unheard.map(({ by, trouble }) => `✗ the ${ROLE_NAMES[by]} ${describeUnheard(trouble)}`),
    ...unasked.map((by) => `- the ${ROLE_NAMES[by]} ${isCutShort ? 'gave no report' : 'was not started'}`),
  ];
  const isWithheld = unasked.length > 0 && !isCutShort && obstacles.length === 0;
  return paragraphs(
    listed('It could not be checked', obstacles),
    checks.length > 0 ? `Checks:\n${checkList(checks)}` : !isCutShort && obstacles.length === 0 && NO_CHECKS,
    unformattedLine(review),
    alertList(verdict.alerts),
    reviewers.length > 0 ? `Reviews:\n${reviewers.join('\n')}` : NO_REVIEWERS,
    isWithheld && 'No reviewer is given work that holds a secret.',
  );
}

/** The prompt for the instance. Null when the work passed, or when its agent can do nothing about the verdict. */
export function findingsPrompt(review: ReviewOfWork, verdict: Verdict): string | null {
  const { checks, reviews, alerts, obstacles } = verdict;
  const failed = checks.filter(({ passed }) => !passed);
  const faults = paragraphs(
    bullets(obstacles),
    failed.length > 0 && `Checks that fail:\n${checkList(failed)}`,
    unformattedLine(review),
    alertList(
      alerts.filter(({ level }) => level !== 'show'),
      'Alerts (undo the cause, and do not merely hide it)',
    ),
    ...reviews.map(({ by, issues }) => listed(`The ${ROLE_NAMES[by]} asks for these changes`, issues)),
  );
  if (!faults) return null;
  return paragraphs(
    `klique reviewed your work at ${describeGivenWork(review)}, and it did not pass. Put these right, or say why one should stay.`,
    faults,
    listed(
      'Notes, which need no change',
      reviews.flatMap(({ notes }) => notes),
    ),
  );
}

function unformattedLine({ unformatted }: ReviewOfWork): string | false {
  return unformatted.length > 0 && `The "format" commands would change ${oneLine(someOf(unformatted, MAX_FILES))}.`;
}
