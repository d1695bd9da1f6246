import { bullets, paragraphs } from '../text/words.ts';
import { questionText } from '../wording/questions.ts';
import { describeObstacle, listed, whoAsks } from '../wording/terms.ts';
import { match } from '../workflow/state/unions.ts';
import type { Feedback, Restart } from '../workflow/state.ts';
import { alertsToUndo } from './alerts.ts';
import { fixRounds } from './history.ts';
import type { BriefInput } from './input.ts';
import { code, excerpt, outputOf, quote, section } from './markdown.ts';

/** What makes this attempt differ from a first one. It is empty for a first one. */
export function roundSection(input: BriefInput): string {
  const { step, task } = input;
  const restart = step.restart && restartText(step.restart, input);
  if (step.role !== 'implementer') return paragraphs(restart, secondReview(input), fixRounds(input));
  const feedback = step.restart?.kind === 'visit' ? null : task.work.feedback;
  if (!feedback) return restart ?? '';
  const lead = 'The work so far is in the worktree. Build on it, and change only what this calls for.';
  const alerts = alertsToUndo(input, feedback.kind === 'alerts' ? feedback.alerts : []);
  return paragraphs(restart, section('What to fix now', lead, feedbackText(feedback, input), alerts));
}

function restartText(restart: Restart, { step, task }: BriefInput): string {
  const lookFirst =
    step.role === 'implementer' ? ' Look at what the worktree already holds, and go on from there.' : '';
  return match(restart, {
    reminder: ({ problem }) =>
      `**Reminder:** ${problem ? `Your report ${problem}` : 'Your last turn ended with no report'}, and klique cannot go on without one. Finish whatever is left, then report as described below.`,
    interrupted: () => `**An earlier attempt was interrupted.**${lookFirst}`,
    nudge: () =>
      `**The last attempt showed no activity for a long time, and was stopped.** If a command hung, do not wait on it again.${lookFirst}`,
    needs_met: () =>
      `**The earlier work that was asked for is in the worktree now, unless its task was skipped.**${lookFirst}`,
    text_changed: () =>
      `**The task's text has changed since you last read it.** Read it again, and make the work fit it as it is now.${lookFirst}`,
    retry: ({ trouble }) =>
      paragraphs(
        `**The person asked for another attempt.**${lookFirst}`,
        trouble && quote(typeof trouble === 'string' ? trouble : questionText(trouble, task)),
      ),
    visit: () =>
      '**The task is implemented, and the person has come to talk with you about it.** Change nothing until they ask, and do not report.',
    tampered: () => '**The last review changed files, so it was undone and does not count.** Change nothing this time.',
  });
}

function feedbackText(feedback: Feedback, input: BriefInput): string {
  const { run, task } = input;
  return match(feedback, {
    checks: ({ failed }) =>
      paragraphs(
        ...failed.flatMap(({ command, ending, log }) => [
          `The check ${code(command)} failed (${ending}):`,
          outputOf(input, log),
        ]),
        'Fix the cause. Do not weaken or skip a test to make it pass. If the check itself is wrong, report blocked.',
      ),
    obstacles: ({ problems }) => bullets(problems.map(describeObstacle)),
    // Every fix round lists the alerts.
    alerts: () => '',
    hook: ({ log }) =>
      paragraphs(
        "The repository's commit hook refused the commit:",
        outputOf(input, log),
        'Fix what it objects to, and leave the hook alone.',
      ),
    review: ({ issues, notes, ...who }) =>
      paragraphs(
        listed(`The ${whoAsks(who)} for these changes`, issues.map(quote)),
        listed(`${who.second ? 'Their' : 'Its'} notes, which you may leave`, notes.map(quote)),
        task.work.amendments.length + run.notes.length > 0 &&
          "Where the person's words below differ from these, follow the person.",
        'If a finding is mistaken, leave the code as it is and say why in your summary.',
      ),
    comment: ({ text }) =>
      text
        ? `The person sent the task back:\n\n${quote(text)}`
        : 'The person sent the task back with no note. Go over it once more against its text.',
  });
}

/** A second review raises no new matter of taste, so that reviews come to an end. */
function secondReview({ step, task, diffSince }: BriefInput): string {
  const earlier = task.work.reviews.find(({ by }) => by === step.role);
  if (!earlier) return '';
  const changed = diffSince?.text
    ? `Changed since then:\n\n${excerpt(diffSince, 'diff')}`
    : diffSince && 'No file has changed since then.';
  return section(
    'This is a second review',
    earlier.approved ? 'An earlier version was approved.' : listed('The open findings', earlier.issues.map(quote)),
    changed,
    `Judge ${earlier.approved ? '' : 'whether each finding is settled, and '}whether what changed is sound. A real fault is an issue wherever you find it: a bug, a part of the task that is missing, a leaked credential, a test that is weakened or skipped. Anything smaller that you notice only now is a note.`,
  );
}
