import {
  attemptsWithin,
  KIND_NAMES,
  type Span,
  type SpanKind,
  type Summary,
  type TaskSummary,
} from '../client/views/index.ts';
import { clock, lasting, overlapRemark, timeShares } from '../drawing/figures.ts';
import { type Html, html } from '../drawing/safe-html.ts';
import { Scale } from '../drawing/scale.ts';
import { sum } from '../lists.ts';

// Bars are SVG, whose attributes can give a position. The page's policy allows no style attribute.

const DAY_MS = 24 * 60 * 60 * 1000;
const SHORT_RUN_MS = 10 * 60 * 1000;
const MAX_ROOMY_ROWS = 40;
const TICKS = [0, 25, 50, 75, 100];

type Timed = Pick<TaskSummary, 'spans' | 'attempts'>;

/** Each kind's part of the whole, in true proportion. */
export function shares(time: Record<SpanKind, number>): Html {
  const parts = timeShares(time);
  const total = sum(parts.map(({ ms }) => ms));
  const percent = (ms: number) => (100 * ms) / total;
  const bars = parts.map(({ kind, name, ms }, index) => {
    const from = percent(sum(parts.slice(0, index).map((part) => part.ms)));
    return bar(kind, from, from + percent(ms), `${name}: ${lasting(ms)}`);
  });
  const keys = parts.map(({ kind, name, ms }) => {
    const share = percent(ms) < 1 ? '<1' : Math.round(percent(ms));
    return html`<li><i class="${kind}"></i>${name} <b>${lasting(ms)}</b> <small>${share}%</small></li>`;
  });
  return html`<svg class="shares" aria-hidden="true">${bars}</svg><ul class="legend">${keys}</ul>`;
}

/** A row for each task that has begun. Only times decide the places, so tasks that ran together overlap. */
export function timeline({ tasks, spans, totals }: Summary, hrefOf = (key: string) => `#${key}`): Html {
  const begun = tasks.filter((task) => task.spans.length > 0);
  const scale = new Scale([...spans, ...begun.flatMap((task) => task.spans)], totals.start_ms, totals.end_ms);
  const row = (name: Html, own: Timed) =>
    html`<div class="row">${name}${track(own, scale)}<small>${lasting(lengthOf(own.spans))}</small></div>\n`;
  const format = totals.elapsed_ms > DAY_MS ? 'weekday' : totals.elapsed_ms < SHORT_RUN_MS ? 'seconds' : 'minutes';
  const ticks = TICKS.map((percent) => html`<span>${clock(scale.timeAt(percent), format)}</span>`);
  const cuts = shading(scale);
  const remark = overlapRemark(tasks);
  return html`<div class="timeline${begun.length > MAX_ROOMY_ROWS && ' dense'}">
<svg class="cuts" aria-hidden="true">${cuts}</svg>
<div class="row axis"><div>${ticks}</div></div>
${spans.length > 0 && row(html`<span>Between tasks</span>`, { spans, attempts: [] })}
${begun.map(({ key, address, title, replays, ...own }) => row(html`<a href="${hrefOf(key)}"><b>${address}</b> ${replays > 0 && '↻ '}${title}</a>`, own))}
</div>
${remark && html`<p class="aside">${remark}</p>`}${cuts.length > 0 && html`<p class="aside">Nothing was at work in the shaded stretches, so they are drawn shorter than they lasted.</p>`}`;
}

/** One task's stages across the whole width, since in a long plan its row is too small to read. */
export function ownTimeline(task: Timed): Html {
  const { spans } = task;
  const scale = new Scale(spans, spans[0]?.start_ms ?? 0, spans.at(-1)?.end_ms ?? 0);
  return track(task, scale, shading(scale));
}

function shading(scale: Scale): Html[] {
  return scale.cuts.map(([from, to]) => bar('cut', scale.percent(from), scale.percent(to), null));
}

function track({ spans, attempts }: Timed, scale: Scale, behind: Html[] = []): Html {
  const draw = (name: string, { label, start_ms: start, end_ms: end }: Omit<Span, 'kind'>, half?: number) =>
    bar(
      name,
      scale.percent(start),
      scale.percent(end),
      `${label}: ${lasting(end - start)}, from ${clock(start)}`,
      half,
    );
  const bars = spans.flatMap((span) => {
    const parts = attemptsWithin(span, span.reviewers ? attempts : []);
    // Two reviewers who read at once get half of the height each, for as long as each took.
    const halves = parts.map(({ attempt: { role }, ...part }) =>
      draw(span.kind, { ...part, label: role.replace('-', ' ') }, role === span.reviewers?.[1] ? 1 : 0),
    );
    return [draw(halves.length > 0 ? `${span.kind} pair` : span.kind, span), ...halves];
  });
  const names = [...new Set(spans.map(({ kind }) => KIND_NAMES[kind]))].join(', ');
  return html`<svg class="track" role="img" aria-label="${names}">${behind}${bars}</svg>`;
}

function bar(kind: string, from: number, to: number, title: string | null, half?: number): Html {
  const [x, width] = [from.toFixed(3), (to - from).toFixed(3)];
  const height = half === undefined ? html`height="100%"` : html`y="${half * 54}%" height="46%"`;
  return html`<rect class="${kind}" x="${x}%" width="${width}%" ${height}>${title && html`<title>${title}</title>`}</rect>`;
}

function lengthOf(spans: readonly Span[]): number {
  return sum(spans.map(({ start_ms: start, end_ms: end }) => end - start));
}
