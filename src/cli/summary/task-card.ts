import type { Finding, TaskSummary } from '../../client/views/index.ts';
import { count, shortId } from '../../text/words.ts';
import {
  checksCaveat,
  clock,
  cost,
  findingHeading,
  lasting,
  taskFacts,
  taskMark,
  timeShares,
  tokenCount,
  tokenParts,
} from './figures.ts';
import { type Html, html } from './safe-html.ts';
import { ownTimeline } from './timeline.ts';

export function taskCard(task: TaskSummary): Html {
  const { key, address, title, state, status, commit, summary, overrides, unverified, spans, attempts } = task;
  const caveat = checksCaveat(task);
  const times = timeShares(task.time_ms).map(
    ({ kind, name, ms }) => html`<li><i class="${kind}"></i>${name} ${lasting(ms)}</li>`,
  );
  const points = [
    ...overrides.map((what) => point('warn', '!', html`Overridden: ${what}`)),
    ...unverified.map((step) => point('warn', '☐', html`Not verified: ${step}`)),
    ...(caveat ? [point('warn', '○', html`${caveat}`)] : []),
    ...task.checks.map(checkPoint),
  ];
  return html`<article id="${key}" class="task ${overrides.length > 0 ? 'overridden' : state}">
<h3><span class="mark">${taskMark(task)}</span> ${address} <span class="title">${title}</span></h3>
<p class="facts">${commit && html`<code title="${commit}">${shortId(commit)}</code> · `}${[status, ...taskFacts(task)].join(' · ')}</p>
${summary && html`<p class="said">${summary}</p>`}
${spans.length > 0 && html`${ownTimeline(spans)}<ul class="legend">${times}</ul>`}
${points.length > 0 && html`<ul class="points">${points}</ul>`}
${task.findings.map(findingBlock)}
${attempts.length > 0 && attemptTable(attempts)}
</article>\n`;
}

function point(tone: 'good' | 'bad' | 'warn', mark: string, content: Html): Html {
  return html`<li><span class="mark ${tone}">${mark}</span><span class="said">${content}</span></li>`;
}

function checkPoint({ command, passed, ending }: TaskSummary['checks'][number]): Html {
  const content = html`<code>${command}</code> <small>${passed ? 'passed' : ending}</small>`;
  if (passed === null) return point('warn', '○', content);
  return passed ? point('good', '✓', content) : point('bad', '✗', content);
}

function findingBlock(finding: Finding): Html {
  const { approved, summary, issues, notes, output } = finding;
  const items = [...issues, ...notes.map((note) => `Note: ${note}`)].map((item) => html`<li class="said">${item}</li>`);
  return html`<div class="finding${approved && ' approved'}"><h4>${findingHeading(finding)}</h4>
${summary && html`<p class="said">${summary}</p>`}${items.length > 0 && html`<ul>${items}</ul>`}
${output && html`<details><summary>Output</summary><pre>${output}</pre></details>`}</div>`;
}

function attemptTable(attempts: TaskSummary['attempts']): Html {
  const rows = attempts.map(
    ({ role, program, started_at: start, ms, tokens, usd }) => html`<tr><td>${role}<br><code>${program}</code></td>
<td>${lasting(ms)}<br><small>${clock(start)}</small></td>
<td>${tokenCount(tokens)}${tokens && html`<br><small>${tokenParts(tokens)}</small>`}</td><td>${cost(usd)}</td></tr>`,
  );
  return html`<details><summary>${count(attempts.length, 'ended attempt')}</summary><table>
<thead><tr><th>Agent</th><th>Time</th><th>Tokens</th><th>Cost</th></tr></thead><tbody>${rows}</tbody></table></details>`;
}
