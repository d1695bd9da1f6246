import type { AllRuns } from '../../client/views/index.ts';
import { describeFailure } from '../../errors.ts';
import { oneLine } from '../../text/printable.ts';
import { bullets, count, indent, paragraphs } from '../../text/words.ts';
import { bold, dim, plain, red, yellow } from '../output.ts';
import { renderAlerts } from '../render.ts';
import { runInBrief, type ToDo } from './run-in-brief.ts';
import { concernText, questionText, section, usageLines, VERDICT_STYLES } from './text.ts';

type Run = AllRuns['runs'][number];

export function allRunsText({ verdict, runs, planners, unreadable, totals }: AllRuns): string {
  const problems = unreadable.map((one) => under(one, red(bullets([describeFailure(one)], '! '))));
  const tasks = `Tasks   ${totals.done} of ${totals.tasks} done, in ${count(totals.runs, 'run')}`;
  return paragraphs(
    VERDICT_STYLES[verdict.state](verdict.text),
    section(
      'What needs you',
      [
        ...runs.flatMap((run) => needsText(run, runInBrief(run).toDo)),
        ...planners.flatMap((planner) => needsText(planner, planner.concerns)),
        ...problems,
      ],
      '\n\n',
    ),
    section('Runs', runs.map(runText), '\n\n'),
    runs.length > 0 && section('Totals', [tasks, ...usageLines(totals.usage)]),
  );
}

function under({ plan, repo }: Pick<Run, 'plan' | 'repo'>, body: string): string {
  return `${bold(oneLine(plan))}  ${dim(oneLine(repo))}\n${indent(body)}`;
}

function needsText(run: Pick<Run, 'plan' | 'repo' | 'questions'>, toDo: ToDo[]): string[] {
  const body = paragraphs(...run.questions.map(questionText), toDo.map(concernText).join('\n'));
  return body ? [under(run, body)] : [];
}

function runText(run: Run): string {
  const { alerts, overrides, more, deliveries, facts } = runInBrief(run);
  const lines = [
    VERDICT_STYLES[run.verdict.state](run.verdict.text),
    renderAlerts(alerts),
    ...overrides.map(concernText),
    more && yellow(more),
    ...deliveries.map(({ text, url }) => plain(oneLine(text) + (url ? `\n  ${oneLine(url)}` : ''))),
    dim(facts.join(', ')),
    dim(run.command),
  ];
  return under(run, lines.filter(Boolean).join('\n'));
}
