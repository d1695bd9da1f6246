import { createHash } from 'node:crypto';
import { alertsOf, gainText, isGrave, type OtherRun, type Summary } from '../../client/views/index.ts';
import {
  agentTotals,
  alertsOffRemark,
  clock,
  deliveryState,
  otherConcerns,
  timeTotal,
  usageTotals,
} from './figures.ts';
import type { ToDo } from './run-in-brief.ts';
import { Html, html, link } from './safe-html.ts';
import { STYLE } from './style.ts';
import { taskCard } from './task-card.ts';
import { shares, timeline } from './timeline.ts';

/** How every page begins, which tells one from a file of the person's. */
export const PAGE_START = '<!doctype html>\n<html lang="en" data-generator="klique summary">\n';

/** One file that loads nothing and runs nothing, and whose policy would stop it if it tried. */
export function wholePage(subject: string, facts: Pick<Summary, 'verdict' | 'generated_at'>, content: Html): string {
  const { verdict } = facts;
  const styleHash = createHash('sha256').update(STYLE).digest('base64');
  const madeAt = clock(facts.generated_at, 'full');
  return html`${new Html(PAGE_START)}<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-${styleHash}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${subject}: ${verdict.text}</title>
<style>${new Html(STYLE)}</style>
</head>
<body><main>
<header class="${verdict.state}"><h1>${verdict.text}</h1><p class="facts"><code>${subject}</code> · as of ${madeAt}</p></header>
${content}
</main></body>
</html>
`.source;
}

export function summaryPage(summary: Summary & { others?: OtherRun[] }, hasAttempts = false): string {
  const { plan, questions, deliveries, tasks, totals, others = [] } = summary;
  const [alerts, concerns] = [alertsOf(summary), otherConcerns(summary)];
  const off = alertsOffRemark(summary);
  const otherItems = others.map((other) =>
    concernItem({ text: `${other.plan}: ${other.progress}`, command: other.command }),
  );
  const content = html`${others.length > 0 && section('Other unfinished runs', html`<ul class="list">${otherItems}</ul>`)}
${alerts.length > 0 && section('Alerts', html`<ul class="list alerts">${alerts.map(alertItem)}</ul>`)}
${off && html`<p class="facts">${off}</p>`}
${questions.length > 0 && section('Open questions', questions.map(questionCard))}
${concerns.length > 0 && section('Needs your attention', html`<ul class="list">${concerns.map(concernItem)}</ul>`)}
${section(
  'Tasks',
  tasks.map((task) => taskCard(task, hasAttempts)),
)}
${section('Deliveries', html`<ul class="list">${deliveries.map(deliveryItem)}</ul>`)}
${section('Totals', tiles(totals))}
${totals.elapsed_ms > 0 && section('Where the time went', [shares(totals.time_ms), timeline(summary)])}`;
  return wholePage(plan, summary, content);
}

export function section(heading: string, content: Html | Html[]): Html {
  return html`<section><h2>${heading}</h2>\n${content}</section>`;
}

function alertItem(alert: ReturnType<typeof alertsOf>[number]): Html {
  const { owner, task, kind, level, accepted, text, reason } = alert;
  return html`<li><div>${task ? html`<a href="#${task.key}">${owner}</a>` : owner} <b class="${isGrave(alert) ? 'bad' : 'warn'}">${kind}</b>
<small>${level}${accepted && ', accepted by the person'}</small><p class="said">${text}</p>
${reason && html`<p class="said aside">The implementer says: ${reason}</p>`}</div></li>`;
}

export function questionCard({ id, text, asked_at: asked, answers }: Summary['questions'][number]): Html {
  const [heading, ...rest] = text.split('\n');
  const body = rest.join('\n').replace(/^\n+/, '');
  const rows = answers.map(
    ({ command, does }) => html`<dt><code class="command">${command}</code></dt><dd>${does}</dd>`,
  );
  return html`<article class="question"><h3>${heading}</h3>
<p class="facts">${id}${asked && ` · open since ${clock(asked)}`}</p>
${body && html`<pre>${body}</pre>`}<dl>${rows}</dl></article>`;
}

export function concernItem({ text, command }: ToDo): Html {
  return html`<li><span class="said">${text}</span>${command && html`<code class="command">${command}</code>`}</li>`;
}

function deliveryItem(delivery: Summary['deliveries'][number]): Html {
  const { section: heading, title, branch, base, activity, pr_url: url } = delivery;
  return html`<li><span><b>${heading ?? title}</b><br>
<small>${deliveryState(delivery)}${activity && `, ${activity}`} · <code>${branch}</code> from <code>${base}</code></small></span>
${url && link(url)}</li>`;
}

function tiles(totals: Summary['totals']): Html {
  const { tasks, done, gain, usage } = totals;
  const { worked, apart, period } = timeTotal(totals);
  return html`<dl class="tiles">
${tile('Tasks done', `${done} of ${tasks}`, agentTotals(totals))}
${tile('Time', worked, apart + period)}
${gain && tile('Speed', `${gain.factor.toFixed(1)}×`, gainText(gain))}
${usageTotals(usage).map((total) => tile(...total))}</dl>`;
}

export function tile(name: string, value: string, remark: string | null): Html {
  return html`<div><dt>${name}</dt><dd><b>${value}</b><small>${remark}</small></dd></div>`;
}
