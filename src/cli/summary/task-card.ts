import { alertLine, type Finding, isGrave, type TaskSummary } from '../../client/views/index.ts';
import { count, shortId } from '../../text/words.ts';
import {
  checksCaveat,
  clock,
  cost,
  fileList,
  findingHeading,
  lasting,
  taskFacts,
  taskMark,
  timeShares,
  tokenCount,
  tokenParts,
  wrongGuessText,
} from './figures.ts';
import { type Html, html } from './safe-html.ts';
import { hasLostTests, testFacts } from './tests.ts';
import { ownTimeline } from './timeline.ts';

export function taskCard(task: TaskSummary, isUnfolded: boolean): Html {
  const { key, address, title, state, status, commit, summary, overrides, unverified } = task;
  const caveat = checksCaveat(task);
  const mark = taskMark(task);
  const points = [
    ...task.alerts.map((alert) => point(isGrave(alert) ? 'bad' : 'warn', '!', html`${alertLine(alert)}`)),
    ...overrides.map((what) => point('warn', '!', html`Overridden: ${what}`)),
    ...unverified.map((step) => point('warn', '☐', html`Not verified: ${step}`)),
    ...(caveat ? [point('warn', '○', html`${caveat}`)] : []),
    ...task.checks.map(checkPoint),
    ...task.wrong_guesses.map((guess) => point('quiet', '↻', html`${wrongGuessText(guess)}`)),
    ...task.issues.map(({ by, text }) => point('bad', '✗', html`Issue (${by}): ${text}`)),
    ...task.notes.map(({ by, text }) => point('quiet', '•', html`Note (${by}): ${text}`)),
  ];
  return html`<article id="${key}" class="task ${mark === '!' ? 'marked' : state}">
<h3><span class="mark">${mark}</span> ${!task.is_final_review && address} <span class="title">${title}</span></h3>
<p class="facts">${commit && html`<code title="${commit}">${shortId(commit)}</code> · `}${[status, ...taskFacts(task)].join(' · ')}</p>
${summary && html`<p class="said">${summary}</p>`}
${task.file_count > 0 && html`<p><small>Files</small> <code>${fileList(task, Infinity)}</code></p>`}
${points.length > 0 && html`<ul class="points">${points}</ul>`}
${attemptsPart(task, isUnfolded)}
</article>\n`;
}

/** How the task came to be as it is: its stages, each round's findings, and each attempt. */
function attemptsPart({ spans, findings, attempts, time_ms: time }: TaskSummary, isUnfolded: boolean): Html | false {
  if (spans.length + findings.length + attempts.length === 0) return false;
  const times = timeShares(time).map(
    ({ kind, name, ms }) => html`<li><i class="${kind}"></i>${name} ${lasting(ms)}</li>`,
  );
  return html`<details class="attempts"${isUnfolded && ' open'}><summary>${count(attempts.length, 'ended attempt')}, with stages and findings</summary>
${spans.length > 0 && html`<div>${ownTimeline({ spans, attempts })}<ul class="legend">${times}</ul></div>`}
${findings.map(findingBlock)}${attempts.length > 0 && attemptTable(attempts)}</details>`;
}

export function point(tone: 'good' | 'bad' | 'warn' | 'quiet', mark: string, content: Html): Html {
  return html`<li><span class="mark ${tone}">${mark}</span><span class="said">${content}</span></li>`;
}

function checkPoint(check: TaskSummary['checks'][number]): Html {
  const { command, passed, ending } = check;
  const facts = [!passed && ending, testFacts(check, Infinity)].filter(Boolean).join('; ') || 'passed';
  const content = html`<code>${command}</code> <small class="${hasLostTests(check) && 'bad'}">${facts}</small>`;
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
  return html`<table>
<thead><tr><th>Agent</th><th>Time</th><th>Tokens</th><th>Cost</th></tr></thead><tbody>${rows}</tbody></table>`;
}
