import { bullets, someOf } from '../text/words.ts';
import { termsInForce } from '../workflow/state/sandbox.ts';
import { isReadOnly } from '../workflow/task/roles.ts';
import type { BriefInput } from './input.ts';
import { code, section } from './markdown.ts';
import { sandboxRule } from './sandbox.ts';

const MAX_PROTECTED = 50;

type Rule = string | false | null | undefined;

export function rulesSection(input: BriefInput): string {
  const { run, step } = input;
  const sandbox = termsInForce(run.settings.sandbox, run.flags.sandbox);
  const rules = [
    folderRule(input),
    ...(step.role === 'implementer' ? implementers(input) : reviewers(input)),
    sandbox && sandboxRule(sandbox, isReadOnly(step.role)),
  ];
  return section('Rules', bullets(rules.flatMap((rule) => rule || [])));
}

function folderRule({ run, places }: BriefInput): Rule {
  const { folder } = run.flags;
  return (
    folder &&
    `The plan's paths and commands are meant from ${code(`${folder}/`)}, so work from ${places.worktree}/${folder}. You start at the repository's root, as do the checks listed here.`
  );
}

function implementers({ plan, planTask, run, contributing }: BriefInput): Rule[] {
  const { tracking_file: hasTrackingFile, protected_paths: guarded } = run.settings;
  return [
    'Do this task only, and only in this worktree. Other tasks get their own turn.',
    'klique owns branches, commits, pushes and reviews, whatever the plan or a skill says. Leave your changes uncommitted, and skip any step that commits, pushes, merges, publishes or moves the plan. Use no plan-execution skill.',
    (plan.format || hasTrackingFile) &&
      "klique records progress in the plan's own files. Change no status, box or tracking file there.",
    "Unless the task asks for it, do not weaken, skip or delete a test, or narrow what a check runs. Never special-case a test's input. If the checks cannot pass honestly, report blocked and say why: that is a good answer.",
    planTask.endsRed && 'The plan means this task to end with failing tests. Do not make them pass.',
    'Every new file that git does not ignore is committed. So remove your scratch files, and write no credential into any file.',
    guarded.length > 0 &&
      `These paths are protected, so leave them alone unless the task needs them: ${someOf(guarded.map(code), MAX_PROTECTED)}.`,
    contributing && `Follow what ${code(contributing)} says of code, tests and docs.`,
    'Nobody may be watching. Decide small things yourself; if you cannot go on, report blocked rather than guess or wait.',
  ];
}

function reviewers({ step, plan, contributing }: BriefInput): Rule[] {
  return [
    'Change no file and leave git alone: a review that changes anything is thrown away.',
    step.role === 'verifier'
      ? 'klique has run the checks below. Report what the instruction finds, and fix nothing.'
      : `The diff ${step.role === 'final-reviewer' ? 'is' : 'and the check results are'} below. Open other files only to settle a doubt, and do not run the checks again.`,
    'klique commits and pushes, so the steps that do that are rightly left out.',
    plan.format && "klique sets the task's status and ticks its boxes in the plan's files, so do not judge those.",
    step.role !== 'verifier' && contributing && `The repository's own rules for a change are in ${code(contributing)}.`,
  ];
}
