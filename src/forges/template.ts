import { clip, paragraphs } from '../text/words.ts';

const START = '<!-- klique -->';
const END = '<!-- /klique -->';
/** GitHub refuses a longer body. */
const MAX_LENGTH = 65_536;
const MAX_TEMPLATE_LENGTH = 60_000;
const CUT_NOTE = '*The rest is left out: it is too long for a pull request.*';

const FRONT_MATTER = /^---[ \t]*\n(?=[\w-]+:|---)(?:.*\n)*?---[ \t]*(?:\n|$)/;
const SUMMARY_HEADING =
  /^ {0,3}(#{1,6}\s|\*\*)[^\p{L}]*((pr|pull request|change) )?(summary|description|overview|describe|what does this)\b/iu;

/** klique's part goes under the template's summary heading, or else above it. The template's own text stays as it is. */
export function withTemplate(body: string, template: string | null): string {
  const text = (template ?? '')
    .replace(/^\ufeff/, '')
    .replaceAll('\r\n', '\n')
    .replace(FRONT_MATTER, '');
  const lines = clip(withoutMarkers(text), MAX_TEMPLATE_LENGTH).split('\n');
  const split = summaryEnd(lines);
  const [before, after] = [lines.slice(0, split), lines.slice(split)].map((part) =>
    part.join('\n').replace(/^\n+/, '').trimEnd(),
  );
  const frame = (part: string) => `${paragraphs(before, part, after)}\n`;
  return frame(betweenMarkers(body, MAX_LENGTH - (frame(START).length - START.length)));
}

/** Replaces klique's part of a pull request's body. Null when the person has removed one of its markers. */
export function replacePart(existing: string, body: string): string | null {
  const start = existing.indexOf(START);
  const end = existing.indexOf(END, start);
  if (start < 0 || end < 0) return null;
  const [before, after] = [existing.slice(0, start), existing.slice(end + END.length)];
  return before + betweenMarkers(body, MAX_LENGTH - before.length - after.length) + after;
}

function betweenMarkers(body: string, maxLength: number): string {
  // An open code block would swallow all that follows.
  const wrap = (text: string, note?: string) =>
    paragraphs(START, [text, text.split('\n').reduce(fenceAfter, null)].filter(Boolean).join('\n'), note, END);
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
  return text.replace(/<(?=!-- \/?klique -->)/g, '&lt;');
}

/** The number of lines through the summary heading. It is 0 if there is no such heading outside comments and code. */
function summaryEnd(lines: string[]): number {
  let fence: string | null = null;
  let isInComment = false;
  for (const [index, line] of lines.entries()) {
    const isText: boolean = !fence && !isInComment;
    if (!isInComment) fence = fenceAfter(fence, line);
    const [opens, closes] = [line.lastIndexOf('<!--'), line.lastIndexOf('-->')];
    if (!fence && opens !== closes) isInComment = opens > closes;
    if (!isText || isInComment) continue;
    if (SUMMARY_HEADING.test(line)) return index + 1;
    if (/^(=+|-+)\s*$/.test(lines[index + 1] ?? '') && SUMMARY_HEADING.test(`# ${line}`)) return index + 2;
  }
  return 0;
}

/** The fence of the code block that is open after this line. */
function fenceAfter(open: string | null, line: string): string | null {
  const [, fence, rest = ''] = /^ {0,3}(`{3,}(?!.*`)|~{3,})(.*)/.exec(line) ?? [];
  if (!open) return fence ?? null;
  return fence?.startsWith(open) && !rest.trim() ? null : open;
}
