import { alertsOf, gainText, type OtherRun, type Summary } from '../../client/views/index.ts';
import { oneLine } from '../../text/printable.ts';
import { bullets, indent, paragraphs } from '../../text/words.ts';
import { bold, cyan, dim, green, plain, yellow } from '../output.ts';
import { renderAlerts, renderQuestion } from '../render.ts';
import {
  agentTotals,
  alertsOffRemark,
  clock,
  deliveryState,
  lasting,
  otherConcerns,
  overlapRemark,
  timeShares,
  timeTotal,
  usageTotals,
} from './figures.ts';
import type { ToDo } from './run-in-brief.ts';
import { taskText } from './task-text.ts';

export const VERDICT_STYLES = { needs_you: yellow, done_with_concerns: yellow, running: cyan, done: green };

export function summaryText(summary: Summary & { others?: OtherRun[] }, hasAttempts = false): string {
  const { others = [], plan, verdict, questions, deliveries, tasks } = summary;
  const alerts = alertsOf(summary);
  return paragraphs(
    `${VERDICT_STYLES[verdict.state](verdict.text)}\n${dim(oneLine(plan))}`,
    section('Other unfinished runs, which klique summary --all shows too', others.map(otherRunText)),
    alerts.length > 0 && section('Alerts', [renderAlerts(alerts)]),
    alertsOffRemark(summary),
    section('Open questions', questions.map(questionText), '\n\n'),
    section('Needs your attention', otherConcerns(summary).map(concernText)),
    section(
      'Tasks',
      tasks.map((task) => taskText(task, hasAttempts)),
    ),
    section('Deliveries', deliveries.map(deliveryText)),
    section('Totals', totalLines(summary, hasAttempts)),
  );
}

export function section(heading: string, parts: string[], between = '\n'): string | false {
  return parts.length > 0 && `${bold(heading)}\n${indent(parts.join(between))}`;
}

export function questionText(question: Summary['questions'][number]): string {
  const choices = question.answers.map(({ command, does }) => ({ name: command, does }));
  return renderQuestion(question, choices, question.asked_at ? `  (since ${clock(question.asked_at)})` : '');
}

export function concernText({ text, command }: ToDo): string {
  return `${yellow(bullets([text], '! '))}${command ? `\n    ${bold(command)}` : ''}`;
}

function otherRunText({ plan, progress, command }: OtherRun): string {
  return `${plain(oneLine(`${plan}: ${progress}`))}\n  ${bold(command)}`;
}

function deliveryText(delivery: Summary['deliveries'][number]): string {
  const { section: heading, branch, base, activity, pr_url: url } = delivery;
  const facts = [`branch ${branch}`, `from ${base}`, deliveryState(delivery), activity].filter(Boolean);
  const line = [heading, facts.join(', ')].flatMap((part) => (part ? oneLine(part) : [])).join('  ');
  return url ? `${line}\n  ${oneLine(url)}` : line;
}

function totalLines({ totals, tasks }: Summary, hasAttempts: boolean): string[] {
  const { time_ms, gain, usage } = totals;
  const { worked, apart, period } = timeTotal(totals);
  const shares = timeShares(time_ms).map(({ name, ms }) => `${name} ${lasting(ms)}`);
  const hint = hasAttempts || usage.attempts === 0 ? '' : dim('  (klique summary --attempts lists them)');
  const overlap = overlapRemark(tasks);
  return [
    `Time    ${worked}, ${apart}from ${period}`,
    ...(hasAttempts && shares.length > 0 ? [dim(`        ${shares.join('; ')}`)] : []),
    ...(hasAttempts && overlap ? [dim(`        ${overlap}`)] : []),
    ...(gain ? [`Speed   ${gainText(gain)}`] : []),
    `Agents  ${agentTotals(totals)}${hint}`,
    ...usageLines(usage),
  ];
}

export function usageLines(usage: Summary['totals']['usage']): string[] {
  return usageTotals(usage).map(([name, value, remark]) => `${name.padEnd(8)}${value}${remark ? ` (${remark})` : ''}`);
}
