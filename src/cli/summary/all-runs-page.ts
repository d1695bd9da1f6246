import { type AllRuns, alertLine, isGrave } from '../../client/views/index.ts';
import { describeFailure } from '../../errors.ts';
import { count } from '../../text/words.ts';
import { usageTotals } from './figures.ts';
import { concernItem, questionCard, section, tile, wholePage } from './page.ts';
import { runInBrief, type ToDo } from './run-in-brief.ts';
import { type Html, html, link } from './safe-html.ts';
import { point } from './task-card.ts';

type Run = AllRuns['runs'][number];

export function allRunsPage(all: AllRuns): string {
  const { runs, planners, unreadable, totals } = all;
  const needs = [
    ...runs.flatMap((run) => needsPart(run, runInBrief(run).toDo)),
    ...planners.flatMap((planner) => needsPart(planner, planner.concerns)),
    ...unreadable.map((one) => under(one, list([{ text: describeFailure(one), command: null }]))),
  ];
  const tiles = [
    tile('Tasks done', `${totals.done} of ${totals.tasks}`, `in ${count(totals.runs, 'run')}`),
    ...usageTotals(totals.usage).map((total) => tile(...total)),
  ];
  const content = html`${needs.length > 0 && section('What needs you', needs)}
${runs.length > 0 && [section('Runs', runs.map(runCard)), section('Totals', html`<dl class="tiles">${tiles}</dl>`)]}`;
  return wholePage('klique summary --all', all, content);
}

function under({ plan, repo }: Pick<Run, 'plan' | 'repo'>, content: Html | false): Html {
  return html`<h3 class="whose">${plan} <small>in ${repo}</small></h3>\n${content}`;
}

function list(items: ToDo[]): Html | false {
  return items.length > 0 && html`<ul class="list">${items.map(concernItem)}</ul>`;
}

function needsPart(run: Pick<Run, 'plan' | 'repo' | 'questions'>, toDo: ToDo[]): Html[] {
  if (run.questions.length + toDo.length === 0) return [];
  return [under(run, html`${run.questions.map(questionCard)}${list(toDo)}`)];
}

function runCard(run: Run): Html {
  const { alerts, overrides, more, deliveries, facts } = runInBrief(run);
  const points = [
    ...alerts.map((alert) => point(isGrave(alert) ? 'bad' : 'warn', '!', html`${alert.owner}: ${alertLine(alert)}`)),
    ...overrides.map(({ text, command }) => point('warn', '!', html`${text}\n<code class="command">${command}</code>`)),
    ...(more ? [point('warn', '!', html`${more}`)] : []),
    ...deliveries.map(({ text, url }) => point('quiet', '•', html`${text} ${url && link(url)}`)),
  ];
  return html`<article class="run ${run.verdict.state}"><h3>${run.plan} <small>in ${run.repo}</small></h3>
<p class="facts">${facts.join(' · ')}</p>
<p>${run.verdict.text}</p>
${points.length > 0 && html`<ul class="points">${points}</ul>`}
<p><code class="command">${run.command}</code></p></article>\n`;
}
