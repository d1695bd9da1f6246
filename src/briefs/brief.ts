import { oneLine, printable, said } from '../text/printable.ts';
import { bullets, paragraphs } from '../text/words.ts';
import { describeTests } from '../wording/alerts.ts';
import { listed } from '../wording/terms.ts';
import { deliveryOf } from '../workflow/delivery/deliveries.ts';
import type { CheckResult, Run } from '../workflow/state.ts';
import { checksOf } from '../workflow/task/checks.ts';
import { lackingIn } from '../workflow/task/missing-work.ts';
import { alertsSection } from './alerts.ts';
import { contextSection, planText } from './context.ts';
import type { BriefInput } from './input.ts';
import { issueTask } from './issue.ts';
import { code, excerpt, quote, reportSection, section } from './markdown.ts';
import { agentsNotes, personsWords } from './notes.ts';
import { roundSection } from './round.ts';
import { rulesSection } from './rules.ts';
import { type Fields, fill, templateFor } from './templates.ts';

export interface Brief {
  whole: string;
  /** For a conversation that has had the whole brief already. */
  followUp: string;
}

const IMPLEMENTER_REPORT = {
  ways: [
    "complete --summary 'what the change does, in a sentence or two'",
    "blocked --issue 'what you need, or what the plan has wrong'",
    "failed --issue 'what you tried, and how it failed'",
  ],
  advice: bullets([
    "The summary is for the pull request's reader. Leave out how you worked and that the tests pass.",
    "Add `--note '...'` for each thing that later tasks should know: a name or data shape that you chose, a departure from the plan, a trap.",
    "Add `--unverified '...'` for each step that only a person can do. Never count such a step as done.",
  ]),
  json: '{"status": "complete", "summary": "...", "issues": [], "notes": [], "unverified": []}',
};

const NEEDS = {
  way: "blocked --needs TASK --issue 'what of that earlier task is missing'",
  advice:
    'Repeat `--needs` with the number of each earlier task that you need; in JSON it is `"needs": ["2"]`. klique keeps your work, and has you go on once theirs is there.',
};

const REVIEWER_REPORT = {
  ways: [
    "approved --summary 'why, in a sentence'",
    "needs-changes --issue 'file:line: what is wrong, and what would settle it'",
  ],
  advice:
    "Repeat `--issue` for each thing that must change before a commit. Each costs a fix round, so give anything smaller as `--note '...'`, with its file:line if it has one. Notes reach later tasks and the pull request.",
  json: '{"status": "approved", "summary": "...", "issues": [], "notes": []}',
};

const ADVICE_IN_REVIEW =
  "Repeat `--issue` for each thing that must change before the work is merged, and give anything smaller as `--note '...'`. There is no second round, so give them all now.";

const FOLD = "Add `--fold PATH` for each file whose fault must not stay in the branch's history, such as a credential.";

export function makeBrief(input: BriefInput): Brief {
  const { run, task, step, diff } = input;
  const isImplementer = step.role === 'implementer';
  const fields: Fields = {
    id: task.address,
    title: oneLine(task.title),
    worktree: input.places.worktree,
    task: taskText(input),
    alerts: isImplementer ? '' : alertsSection(input),
    amendments: paragraphs(...personsWords(input)),
    notes: agentsNotes(input),
    context: contextSection(input),
    rules: rulesSection(input),
    report: reportSection(input, reportOf(input)),
    round: roundSection(input),
    checks: isImplementer ? checksToCome(input) : checkResults(input),
    summary: summary(input),
    diff: diff ? section('The change', diff.text ? excerpt(diff, 'diff') : 'No file changed.') : '',
    prompt: run.settings.verify_prompt ?? '',
  };
  const whole = fill(input.template ?? templateFor(step.role, run.review !== null), fields);
  const reference = `This is still task ${task.address}, under the same rules. Its current text is in ${input.briefPath}`;
  // A retry may follow an edit of the plan, so it gets everything again.
  const isShort = fields.round && step.restart?.kind !== 'retry';
  const followUp = isShort ? `${paragraphs(reference, fields.round, fields.amendments, fields.report)}\n` : whole;
  return { whole: printable(whole), followUp: printable(followUp) };
}

/** The title of a one-off task is its text's first line, and heads the brief already. */
function taskText(input: BriefInput): string {
  const { plan, task, planTask } = input;
  if (task.extra || !plan.oneOff) return planText(planTask.text, input);
  return issueTask(plan) ?? planText(plan.oneOff.text, input);
}

function reportOf({ step: { role }, run, task }: BriefInput): typeof REVIEWER_REPORT {
  if (role === 'final-reviewer') return { ...REVIEWER_REPORT, advice: `${REVIEWER_REPORT.advice} ${FOLD}` };
  if (run.review) return { ...REVIEWER_REPORT, advice: ADVICE_IN_REVIEW };
  if (role !== 'implementer') return REVIEWER_REPORT;
  // The first summary stays, and that of a fix round is shown after it.
  const isFix = task.work.feedback && task.summary;
  const { ways: usual, advice } = IMPLEMENTER_REPORT;
  const ways = isFix ? usual.with(0, "complete --summary 'what this round changed, and why'") : usual;
  if (lackingIn(run, task).length === 0) return { ...IMPLEMENTER_REPORT, ways };
  return {
    ...IMPLEMENTER_REPORT,
    ways: ways.toSpliced(1, 0, NEEDS.way),
    advice: `${advice}\n${bullets([NEEDS.advice])}`,
  };
}

function checksToCome({ run, task }: BriefInput): string {
  const { red_at_base: red, deferred } = deliveryOf(run, task);
  const lines = checksOf(run, task).map(({ command, scope }) => {
    if (scope === 'project' && deferred) return `${code(command)} (allowed to fail for now)`;
    return red?.includes(command)
      ? `${code(command)} (it failed before this work began, and has to pass all the same)`
      : code(command);
  });
  const { format } = run.settings;
  return section(
    'Checks',
    lines.length > 0
      ? `klique runs these after you report, and sends back any failure. So run the tests that concern your change, and leave the whole suite to klique.\n${bullets(lines)}`
      : 'klique has no check for this task, so test your work yourself.',
    format.length > 0 && `klique formats the files that you change, with ${format.map(code).join(' and ')}.`,
  );
}

function checkResults({ run, task }: BriefInput): string {
  const intended = task.ends_red && 'The plan means this task to end with failing tests.';
  const results = bullets(task.work.checks.map((check) => checkResult(check, run)));
  return section('Checks that klique ran', results || 'None, so nothing has shown that this works.', intended);
}

function checkResult(check: CheckResult, { review }: Run): string {
  const { command, passed, log, tests } = check;
  const counts = describeTests(check);
  const gained = typeof tests === 'object' && tests.gained ? `; ${tests.gained.count} new` : '';
  const failed = review ? 'failed, which klique reports by itself' : 'failed, which the person allows for now';
  const result = `${code(command)}: ${passed ? 'passed' : failed} (output: ${log})`;
  return counts ? `${result}\nTests: ${oneLine(counts)}${gained}` : result;
}

function summary({ task }: BriefInput): string {
  const { fix_summary: fixed, rounds } = task.work;
  return section(
    'What the implementer says',
    task.summary && quote(task.summary),
    // Where the rounds are on record, each is given with its own summary.
    rounds.length === 0 && fixed && `After its last fix round:\n\n${quote(fixed)}`,
    listed('Left for a person to verify', task.unverified.map(said)),
  );
}
