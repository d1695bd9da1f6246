import { said } from '../text/printable.ts';
import { clip, count, paragraphs } from '../text/words.ts';
import { describeAlert } from '../wording/alerts.ts';
import { describeObstacle, listed, reviewersNamed } from '../wording/terms.ts';
import { match } from '../workflow/state/unions.ts';
import type { Feedback, Round } from '../workflow/state.ts';
import type { BriefInput } from './input.ts';
import { code, excerpt, fileList, firstWithin, outputOf, quote, section } from './markdown.ts';

/** So many failed checks of one round are given with their output. */
export const MAX_OUTPUTS = 2;
const MAX_FILES = 20;
/** In characters, for one round's causes. */
const CAUSES_BUDGET = 2000;

/** Tells a reviewer why each fix round happened, and what it changed. */
export function fixRounds(input: BriefInput): string {
  const { rounds } = input.task.work;
  const [first] = rounds;
  if (!first) return '';
  return section(
    'Fix rounds so far',
    rounds.some(({ why }) => why.kind === 'checks') &&
      'Where a check failed, see whether the round mended the cause, or only made the check pass.',
    first.number > 1 && `Left out here: ${count(first.number - 1, 'earlier round')}. See ${input.historyPath}`,
    ...rounds.map((round) => roundText(round, input)),
  );
}

function roundText({ number, why, summary }: Round, input: BriefInput): string {
  const change = input.roundChanges.get(number);
  const files = change?.files ?? [];
  const changed = files.length > 0 ? fileList(files.slice(0, MAX_FILES), files.length) : 'no file';
  return paragraphs(
    `### Round ${number}`,
    cause(why, input),
    summary && `The implementer then said:\n\n${quote(clip(summary, 1000))}`,
    change && `The round changed ${changed}.`,
    change?.diff?.text && excerpt(change.diff, 'diff'),
  );
}

function cause(why: Feedback, input: BriefInput): string {
  const { step, task } = input;
  const some = <T>(heading: string, items: readonly T[], line: (item: T) => string) => {
    const lines = firstWithin(items, CAUSES_BUDGET, line);
    return listed(heading, lines.length < items.length ? [...lines, `${items.length - lines.length} more`] : lines);
  };
  return match(why, {
    checks: ({ failed }) =>
      paragraphs(
        ...failed.flatMap(({ command, ending, log }) => [`${code(command)} failed (${ending}).`, outputOf(input, log)]),
      ),
    obstacles: ({ problems }) =>
      some('klique could not check the change, and said', problems, (one) => clip(describeObstacle(one), 400)),
    alerts: ({ alerts }) =>
      some('klique sent these alerts back', alerts, (one) => describeAlert({ ...one, reason: null })),
    hook: ({ log }) => paragraphs("The repository's commit hook refused the commit.", outputOf(input, log)),
    review: ({ by, second, issues }) => {
      const open = task.work.reviews.find((review) => review.by === step.role)?.issues;
      return by === step.role && open?.join() === issues.join()
        ? 'It was for the open findings above.'
        : some(`The ${reviewersNamed({ by, second })} asked for changes`, issues, (issue) => said(clip(issue, 400)));
    },
    comment: ({ text }) => `The person sent the task back${text ? ', with an amendment that is given below' : ''}.`,
  });
}
