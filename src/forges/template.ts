import { clip, paragraphs } from '../text/words.ts';
import { fenceAfter, findHeadings, TOPICS, type Topic } from './headings.ts';

// Puts klique's text into a pull request's body, in blocks between markers, and leaves all else as it is.

/** Markdown. A topic has no heading of its own, since the template may have one. `log` is dropped whole or not at all. */
export type Body = Record<Topic | 'attention' | 'log', string>;

/** GitHub refuses a longer body. */
const MAX_LENGTH = 65_536;
const MAX_TEMPLATE_LENGTH = 60_000;
/** Room for a block's markers and the note that it is cut. */
const LEAST_BLOCK = 200;
const CUT_NOTE = '*The rest is left out: it is too long for a pull request.*';

const FRONT_MATTER = /^---[ \t]*\n(?=[\w-]+:|---)(?:.*\n)*?---[ \t]*(?:\n|$)/;
/** The main block names the topics that have their own, so that one which the person removes does not come back. */
const APART = /<!-- klique apart: ([a-z ]+) -->/;

/** Each topic goes under the template's heading for it. The main block has the rest, and is on top if it has none. */
export function withTemplate(given: Body | string, template: string | null): string {
  const body = asBody(given);
  const text = (template ?? '')
    .replace(/^\ufeff/, '')
    .replaceAll('\r\n', '\n')
    .replace(FRONT_MATTER, '');
  const lines = clip(withoutMarkers(text), Math.max(MAX_TEMPLATE_LENGTH - body.attention.length, 1)).split('\n');
  const ends = findHeadings(lines);
  const main = ends.has('summary') ? 'summary' : 'why';
  const apart = TOPICS.filter((topic) => topic !== main && ends.has(topic) && body[topic]);
  const places = [
    { topic: 'summary' as Topic, end: ends.get(main) ?? 0 },
    ...apart.map((topic) => ({ topic, end: ends.get(topic) ?? 0 })),
  ].sort((a, b) => a.end - b.end);
  const stretch = (from = 0, to?: number) => lines.slice(from, to).join('\n').replace(/^\n+/, '').trimEnd();
  const frame = paragraphs(
    stretch(0, places[0]?.end),
    ...places.flatMap(({ topic, end }, index) => [markersOf(topic).join(''), stretch(end, places[index + 1]?.end)]),
  );
  return fillBlocks(`${frame}\n`, body, apart);
}

/** Replaces klique's blocks in a pull request's body. Null when the person has removed a marker of the main one. */
export function replacePart(existing: string, body: Body | string): string | null {
  const main = findBlock(existing, 'summary');
  if (!main) return null;
  const named = APART.exec(existing.slice(main.start, main.end))?.[1]?.split(' ') ?? [];
  const apart = TOPICS.filter((topic) => topic !== 'summary' && named.includes(topic));
  return fillBlocks(existing, asBody(body), apart);
}

function asBody(body: Body | string): Body {
  return typeof body === 'string' ? { summary: body, why: '', attention: '', changes: '', testing: '', log: '' } : body;
}

/** The main block takes its room first, and has what needs attention near its start. So that is the last to be cut. */
function fillBlocks(frame: string, body: Body, apart: readonly Topic[]): string {
  const topics: Topic[] = ['summary', ...apart];
  const put = (page: string, topic: Topic, write: (room: number) => string) => {
    const block = findBlock(page, topic);
    if (!block) return page;
    const [before, after] = [page.slice(0, block.start), page.slice(block.end)];
    return before + write(MAX_LENGTH - before.length - after.length) + after;
  };
  const empty = topics.reduce((page, topic) => put(page, topic, () => markersOf(topic).join('')), frame);
  const whole = blockTexts(body, apart);
  const need = topics.reduce((sum, topic) => sum + whole[topic].length + LEAST_BLOCK, empty.length);
  const texts = need < MAX_LENGTH ? whole : blockTexts({ ...body, log: body.log && CUT_NOTE }, apart);
  return topics.reduce((page, topic, index) => {
    const [start, end] = markersOf(topic);
    const opening = index === 0 && apart.length > 0 ? `${start}\n<!-- klique apart: ${apart.join(' ')} -->` : start;
    const reserved = (topics.length - 1 - index) * LEAST_BLOCK;
    return put(page, topic, (room) => betweenMarkers([opening, end], texts[topic], room - reserved));
  }, empty);
}

/** What has no block of its own follows the topic before it, under a heading of klique's. */
function blockTexts({ summary, why, attention, changes, testing, log }: Body, apart: readonly Topic[]) {
  const unlessApart = (topic: Topic, text: string) => (apart.includes(topic) ? '' : text);
  const headed = (heading: string, text: string) => text && `## ${heading}\n\n${text}`;
  const tested = paragraphs(testing, log);
  const changed = paragraphs(changes, unlessApart('testing', headed('Testing', tested)));
  const rest = unlessApart('changes', changes ? headed('Changes', changed) : changed);
  const main = paragraphs(summary, unlessApart('why', why), attention, rest);
  return { summary: main, why, changes: changed, testing: tested };
}

function markersOf(topic: Topic): [start: string, end: string] {
  const name = topic === 'summary' ? 'klique' : `klique ${topic}`;
  return [`<!-- ${name} -->`, `<!-- /${name} -->`];
}

function findBlock(page: string, topic: Topic): { start: number; end: number } | null {
  const [opening, closing] = markersOf(topic);
  const start = page.indexOf(opening);
  const end = page.indexOf(closing, start);
  return start < 0 || end < 0 ? null : { start, end: end + closing.length };
}

function betweenMarkers([opening, closing]: [string, string], body: string, maxLength: number): string {
  // An open code block would swallow all that follows.
  const wrap = (text: string, note?: string) =>
    paragraphs(opening, [text, text.split('\n').reduce(fenceAfter, null)].filter(Boolean).join('\n'), note, closing);
  let text = withoutMarkers(body).trim();
  let part = wrap(text);
  while (part.length >= maxLength && text) {
    const kept = text.slice(0, Math.max(0, text.length - (part.length - maxLength) - 1));
    const start = kept.lastIndexOf('\n');
    // A code span that lost its end would be read as markdown.
    const half = kept.slice(start + 1).replace(/`.*|[\ud800-\udbff]$/s, '');
    text = half.length > 500 ? kept.slice(0, start + 1) + half : kept.slice(0, Math.max(start, 0));
    part = wrap(text, CUT_NOTE);
  }
  return part;
}

/** A plan or an agent may quote a marker. */
function withoutMarkers(text: string): string {
  return text.replace(/<(?=!-- \/?klique[a-z :]* -->)/g, '&lt;');
}
