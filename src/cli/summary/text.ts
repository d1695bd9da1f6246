import type { Finding, Summary, TaskSummary } from '../../client/views/index.ts';
import { oneLine } from '../../text/printable.ts';
import { bullets, count, indent, paragraphs, shortId } from '../../text/words.ts';
import { bold, cyan, dim, green, plain, red, yellow } from '../output.ts';
import {
  checksCaveat,
  clock,
  cost,
  costGap,
  DELIVERY_STATES,
  findingHeading,
  KIND_NAMES,
  lasting,
  overlapRemark,
  TASK_MARKS,
  taskFacts,
  timeShares,
  tokenCount,
  tokenParts,
  usageFacts,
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
    section('Totals', totalLines(summary.totals, overlapRemark(tasks))),
  );
}

function section(heading: string, parts: string[], between = '\n'): string | false {
  return parts.length > 0 && `${bold(heading)}\n${indent(parts.join(between))}`;
}

function questionText({ id, text, asked_at: asked, answers }: Summary['questions'][number]): string {
  const [heading = '', ...rest] = text.split('\n');
  const width = Math.max(...answers.map(({ command }) => command.length));
  const lines = answers.map(({ command, does }) => `${bold(command.padEnd(width))}  ${dim(does)}`);
  const head = `${yellow(`? ${id}`)} ${bold(heading)}${asked ? dim(`  (since ${clock(asked)})`) : ''}`;
  return paragraphs([head, ...rest.map((line) => plain(indent(line)))].join('\n'), indent(lines.join('\n')));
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
  const head = paint(`${overrides.length > 0 ? '!' : TASK_MARKS[state]} ${oneLine(address)}  ${oneLine(title)}`);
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

function totalLines(
  { start_ms, end_ms, elapsed_ms, time_ms, fix_rounds, usage }: Summary['totals'],
  remark: string | false,
): string[] {
  const gap = costGap(usage);
  const spent = [
    `Tokens  ${tokenCount(usage.tokens, usage.attempts_without_tokens)}${usage.tokens ? ` (${tokenParts(usage.tokens)})` : ''}`,
    `Cost    ${cost(usage.usd, usage.attempts_without_usd)}${gap ? ` (${gap})` : ''}`,
  ];
  return [
    `Time    ${lasting(elapsed_ms)}, from ${clock(start_ms)} to ${clock(end_ms)}`,
    ...timeShares(time_ms).map(({ kind, ms }) => `${lasting(ms).padStart(19)}  ${KIND_NAMES[kind]}`),
    ...(remark ? [dim(`        ${remark}`)] : []),
    `Agents  ${count(usage.attempts, 'attempt')}, ${count(fix_rounds, 'fix round')}`,
    ...(usage.attempts > 0 ? spent : []),
  ];
}
