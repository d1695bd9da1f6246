import type { Finding, Summary, TaskSummary } from '../../client/views/index.ts';
import { oneLine } from '../../text/printable.ts';
import { bullets, count, indent, paragraphs, shortId } from '../../text/words.ts';
import { bold, cyan, dim, green, plain, red, yellow } from '../output.ts';
import { renderQuestion } from '../render.ts';
import {
  checksCaveat,
  clock,
  DELIVERY_STATES,
  findingHeading,
  lasting,
  overlapRemark,
  taskFacts,
  taskMark,
  timeShares,
  usageFacts,
  usageTotals,
} from './figures.ts';

const VERDICT_STYLES = { needs_you: yellow, done_with_concerns: yellow, running: cyan, done: green };

export function summaryText(summary: Summary): string {
  const { plan, verdict, questions, concerns, deliveries, tasks } = summary;
  return paragraphs(
    `${VERDICT_STYLES[verdict.state](verdict.text)}\n${dim(oneLine(plan))}`,
    section('Open questions', questions.map(questionText), '\n\n'),
    section('Needs your attention', concerns.map(concernText)),
    section('Deliveries', deliveries.map(deliveryText)),
    section('Tasks', tasks.map(taskText)),
    section('Totals', totalLines(summary)),
  );
}

function section(heading: string, parts: string[], between = '\n'): string | false {
  return parts.length > 0 && `${bold(heading)}\n${indent(parts.join(between))}`;
}

function questionText(question: Summary['questions'][number]): string {
  const choices = question.answers.map(({ command, does }) => ({ name: command, does }));
  return renderQuestion(question, choices, question.asked_at ? `  (since ${clock(question.asked_at)})` : '');
}

function concernText({ text, command }: Summary['concerns'][number]): string {
  return `${yellow(bullets([text], '! '))}${command ? `\n    ${bold(command)}` : ''}`;
}

function deliveryText(delivery: Summary['deliveries'][number]): string {
  const { section: heading, branch, base, state, activity, pr_url: url } = delivery;
  const facts = [`branch ${branch}`, `from ${base}`, DELIVERY_STATES[state], activity].filter(Boolean);
  return [heading, facts.join(', '), url].flatMap((line) => (line ? oneLine(line) : [])).join('\n  ');
}

function taskText(task: TaskSummary): string {
  const { address, title, state, status, commit, overrides, checks } = task;
  const paint = overrides.length > 0 || state === 'waiting' ? yellow : state === 'done' ? green : plain;
  const head = paint(`${taskMark(task)} ${oneLine(address)}  ${oneLine(title)}`);
  const facts = [status, commit && shortId(commit), ...taskFacts(task)].filter(Boolean).join(', ');
  if (!commit && task.spans.length === 0) return `${head}  ${dim(facts)}`;
  const caveat = checksCaveat(task);
  const lines = [
    plain(facts),
    task.summary && plain(bullets([task.summary], 'Built: ')),
    ...overrides.map((what) => yellow(`overridden: ${oneLine(what)}`)),
    caveat && yellow(caveat),
    ...checks.map(({ command, passed, ending }) =>
      passed
        ? green(bullets([command], '✓ '))
        : red(bullets([`${command} (${ending})`], passed === null ? '○ ' : '✗ ')),
    ),
    ...task.findings.map(findingText),
    ...task.attempts.map(({ role, program, ms, tokens, usd }, index) =>
      dim([`attempt ${index + 1}: ${role}`, lasting(ms), ...usageFacts({ tokens, usd }), oneLine(program)].join(', ')),
    ),
  ];
  return `${head}\n${indent(lines.filter(Boolean).join('\n'), '    ')}`;
}

function findingText(finding: Finding): string {
  const body = [finding.summary, bullets(finding.issues), bullets(finding.notes, 'note: ')].filter(Boolean).join('\n');
  return `${(finding.approved ? plain : red)(findingHeading(finding))}${body && `\n${plain(indent(body))}`}`;
}

function totalLines({ totals, tasks }: Summary): string[] {
  const { start_ms, end_ms, elapsed_ms, time_ms, fix_rounds, usage } = totals;
  const overlap = overlapRemark(tasks);
  return [
    `Time    ${lasting(elapsed_ms)}, from ${clock(start_ms)} to ${clock(end_ms)}`,
    ...timeShares(time_ms).map(({ name, ms }) => `${lasting(ms).padStart(19)}  ${name}`),
    ...(overlap ? [dim(`        ${overlap}`)] : []),
    `Agents  ${count(usage.attempts, 'attempt')}, ${count(fix_rounds, 'fix round')}`,
    ...usageTotals(usage).map(([name, value, remark]) => `${name.padEnd(8)}${value}${remark ? ` (${remark})` : ''}`),
  ];
}
