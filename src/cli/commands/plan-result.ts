import type { Drafting } from '../../client/views/index.ts';
import { shellQuote } from '../../text/shell-quote.ts';
import { count, indent, someOf } from '../../text/words.ts';
import { dim, green, plain, print, printAsIs, red, yellow } from '../output.ts';
import { colourDiffLine } from './evidence.ts';
import { renderFinding } from './plan.ts';

type Result = ReturnType<Drafting['finish']>;

export function printPlannerResult(result: Result): void {
  const { outcome, plan, isRevision } = result;
  if (!outcome.plan) {
    print(renderFailure(result));
    return;
  }
  for (const { diff } of outcome.changes) printAsIs(`\n${diff.trimEnd().split('\n').map(colourDiffLine).join('\n')}\n`);
  if (outcome.message) print(dim(indent(outcome.message)));
  for (const finding of outcome.findings) print(renderFinding({ ...finding, file: plan }));
  if (outcome.status === 'unchanged') print(plain(`\nThe planner made no change to ${plan}.`));
  else if (isRevision) printRevision(result);
  else print(renderNewPlan(result));
}

function renderNewPlan({ outcome: { prs, notes }, plan }: Result): string {
  return [
    green(`\nWrote ${plan} and its tasks.json. Neither is committed.`),
    ...(notes ? [plain(`The planner's notes are in ${notes}`)] : []),
    ...prs.map(({ id, title, tasks }) => plain(`  PR ${id}: ${title} (${count(tasks, 'task')})`)),
    plain(`Read it, then build it with: klique run ${shellQuote(plan)}`),
  ].join('\n');
}

function printRevision({ outcome: { changes, notes }, plan, run }: Result): void {
  print(green(`\nRevised ${plan}. The change is not committed.`));
  if (notes) print(plain(`The planner's notes are in ${notes}`));
  if (run) print(yellow(describeRun(run, plan)));
  print(plain('The old text is kept. To go back:'));
  for (const { path, old } of changes)
    printAsIs(plain(`  ${old ? `cp ${shellQuote(old)}` : 'rm'} ${shellQuote(path)}`));
}

function describeRun({ mode, committed, under_way: underWay }: NonNullable<Result['run']>, plan: string): string {
  const again = `klique run ${shellQuote(plan)}`;
  if (mode === 'finished')
    return `Its run is finished, and no committed task is built again. To build any new task: ${again}`;
  return [
    mode === 'running'
      ? 'Its run is under way, and follows the new text from now on. It asks before it runs a new command.'
      : `Its run is ${mode}, and follows the new text when it goes on: ${again}`,
    committed.length > 0 && `  Committed, and not built again: task ${someOf(committed, 12)}`,
    underWay.length > 0 && `  Under way, and judged by the new text: task ${someOf(underWay, 12)}`,
    '  The work on a task that is no longer in the plan is saved and taken out, unless it is committed.',
  ]
    .filter(Boolean)
    .join('\n');
}

function renderFailure({ outcome, plan, folder, oldTexts, isRevision }: Result): string {
  const { status, message, draft, findings } = outcome;
  const lines = [(status === 'failed' ? red : plain)(`\n${message}`)];
  if (draft) {
    lines.push(...findings.map((finding) => renderFinding({ ...finding, file: draft })));
    lines.push(plain(`The draft is kept: ${draft}`));
  }
  if (oldTexts)
    lines.push(
      yellow(`klique was interrupted while it wrote ${plan}, so look at that. The old text is in ${oldTexts}`),
    );
  else if (isRevision)
    lines.push(plain(`klique has not changed ${plan}. klique plan revise starts again from its present text.`));
  else if (draft)
    lines.push(
      plain(`Finish it by hand as ${plan}, or hand it back with: klique plan new --from ${shellQuote(draft)}`),
    );
  else lines.push(plain('It left no plan.'));
  return [...lines, dim(`The planner's briefs and output are in ${folder}`)].join('\n');
}
