import { oneLine, printable } from '../text/printable.ts';
import { bullets, indent, paragraphs } from '../text/words.ts';
import { listed } from '../wording/terms.ts';
import { deliveryOf } from '../workflow/delivery/deliveries.ts';
import { checksOf } from '../workflow/task/checks.ts';
import { contextSection, planText } from './context.ts';
import type { BriefInput } from './input.ts';
import { code, reportSection, section } from './markdown.ts';
import { excerpt, roundSection } from './round.ts';
import { type Fields, fill, TEMPLATES } from './templates.ts';

export interface Brief {
  whole: string;
  /** For a conversation that has had the whole brief already. */
  followUp: string;
}

const IMPLEMENTER_REPORT = {
  ways: [
    "complete --summary 'what you did, in a sentence or two'",
    "blocked --issue 'what you need, or what the plan has wrong'",
    "failed --issue 'what you tried, and how it failed'",
  ],
  advice: "Add `--unverified '...'` for each step that only a person can do. Never count such a step as done.",
  json: '{"status": "complete", "summary": "...", "issues": [], "unverified": []}',
};

const REVIEWER_REPORT = {
  ways: [
    "approved --summary 'why, in a sentence'",
    "needs-changes --issue 'file:line: what is wrong, and what would settle it'",
  ],
  advice:
    "Repeat `--issue` for each thing that must change before a commit. Each costs a fix round, so give anything smaller as `--note '...'`.",
  json: '{"status": "approved", "summary": "...", "issues": [], "notes": []}',
};

export function makeBrief(input: BriefInput): Brief {
  const { run, task, step, planTask, diff } = input;
  const isImplementer = step.role === 'implementer';
  const fields: Fields = {
    id: task.address,
    title: oneLine(task.title),
    worktree: input.places.worktree,
    task: planText(planTask.text, input),
    amendments: amendments(input),
    context: contextSection(input),
    rules: section('Rules', bullets(isImplementer ? implementerRules(input) : reviewerRules(input))),
    report: reportSection(input, isImplementer ? IMPLEMENTER_REPORT : REVIEWER_REPORT),
    round: roundSection(input),
    checks: isImplementer ? checksToCome(input) : checkResults(input),
    summary: summary(input),
    diff: diff ? section('The change', diff.text ? excerpt(diff, 'diff') : 'No file changed.') : '',
    prompt: run.settings.verify_prompt ?? '',
  };
  const whole = fill(input.template ?? TEMPLATES[step.role], fields);
  const reference = `This is still task ${task.address}, under the same rules. Its current text is in ${input.briefPath}`;
  // A retry may follow an edit of the plan, so it gets everything again.
  const isShort = fields.round && step.restart?.kind !== 'retry';
  const followUp = isShort ? `${paragraphs(reference, fields.round, fields.amendments, fields.report)}\n` : whole;
  return { whole: printable(whole), followUp: printable(followUp) };
}

function folderRule({ run, places }: BriefInput): string[] {
  const { folder } = run.flags;
  if (!folder) return [];
  return [
    `The plan's paths and commands are meant from ${code(`${folder}/`)}, so work from ${places.worktree}/${folder}. You start at the repository's root, as do the checks listed here.`,
  ];
}

function implementerRules(input: BriefInput): string[] {
  const { plan, planTask, run } = input;
  return [
    ...folderRule(input),
    'Do this task only, and only in this worktree. Other tasks get their own turn.',
    'klique owns branches, commits, pushes and reviews, whatever the plan or a skill says. Leave your changes uncommitted, and skip any step that commits, pushes, merges, publishes or moves the plan. Use no plan-execution skill.',
    ...(plan.format || run.settings.tracking_file
      ? ["klique records progress in the plan's own files. Change no status, box or tracking file there."]
      : []),
    ...(planTask.endsRed ? ['The plan means this task to end with failing tests. Do not make them pass.'] : []),
    'Nobody may be watching. Decide small things yourself; if you cannot go on, report blocked rather than guess or wait.',
  ];
}

function reviewerRules(input: BriefInput): string[] {
  const { step, plan } = input;
  return [
    ...folderRule(input),
    'Change no file and leave git alone: a review that changes anything is thrown away.',
    step.role === 'verifier'
      ? 'klique has run the checks below. Report what the instruction finds, and fix nothing.'
      : `The diff ${step.role === 'final-reviewer' ? 'is' : 'and the check results are'} below. Open other files only to settle a doubt, and do not run the checks again.`,
    'klique commits and pushes, so the steps that do that are rightly left out.',
    ...(plan.format
      ? ["klique sets the task's status and ticks its boxes in the plan's files, so do not judge those."]
      : []),
  ];
}

function amendments({ task }: BriefInput): string {
  const quotes = task.work.amendments.map(({ text }) => indent(text, '> '));
  if (quotes.length === 0) return '';
  return section(
    'Amendments from the person',
    'These are part of the task, and win over its text and any review.',
    ...quotes,
  );
}

function checksToCome({ run, task }: BriefInput): string {
  const { red_at_base: red, deferred } = deliveryOf(run, task);
  const lines = checksOf(run, task).map(({ command, scope }) => {
    if (scope === 'project' && deferred) return `${code(command)} (allowed to fail for now)`;
    return red?.includes(command)
      ? `${code(command)} (it failed before this work began, and has to pass all the same)`
      : code(command);
  });
  if (lines.length === 0) return section('Checks', 'klique has no check for this task, so test your work yourself.');
  return section(
    'Checks',
    `klique runs these after you report, and sends back any failure. Run them first.\n${bullets(lines)}`,
  );
}

function checkResults({ task }: BriefInput): string {
  const lines = task.work.checks.map(
    ({ command, passed, log }) =>
      `${code(command)}: ${passed ? 'passed' : 'failed, which the person allows for now'} (output: ${log})`,
  );
  const intended = task.ends_red && 'The plan means this task to end with failing tests.';
  return section('Checks that klique ran', bullets(lines) || 'None, so nothing has shown that this works.', intended);
}

function summary({ task }: BriefInput): string {
  const { fix_summary: fixed } = task.work;
  return section(
    'What the implementer says',
    task.summary && indent(task.summary, '> '),
    fixed && `After its last fix round:\n\n${indent(fixed, '> ')}`,
    listed('Left for a person to verify', task.unverified),
  );
}
