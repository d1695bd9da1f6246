import { groupHeadingOf, stepHeadingOf, taskHeadingOf } from '../layout/headings.ts';
import { MAX_LANDMARKS, MAX_LINE_CHARS, MAX_READ_LINES, SPLIT_IT } from '../limits.ts';
import { errorAt, type Warning } from '../model.ts';
import { type FenceSpan, findFences } from './fences.ts';
import { labelOf } from './inline.ts';
import { type Heading, indentOf, type Line, lineSeparator } from './lines.ts';

interface Scan {
  /** Front matter is left out. */
  lines: Line[];
  /** The scan gave up at more headings and checkboxes than a plan may have. */
  isCut: boolean;
  warnings: Warning[];
}

const ODD_SPACE = /[\u00a0\u2000-\u200a\u202f\u3000]/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a plan saved from a terminal has colour codes
const INVISIBLE = /[\u200b\u2060\ufeff]|\x1b\[[\d;]{0,20}m/g;
const HEADING = /^ {0,3}(#{1,6})[ \t]/;
/** A heading or a checkbox. */
const LANDMARK = /^(?: {0,3}#{1,6}[ \t]|[ \t]*(?:[-*+]|\d{1,4}[.)])[ \t]+\[.?\])/;
const MARKUP = /[`:：]|^\s*[#*+>=_<\d-]/;
/** After this many lines with no markup in a row, the rest of them are kept as one. */
const MAX_PLAIN_LINES = 200;
const BLANK_EFFORT = 1 / 3;

/** Splits markdown into lines that know whether they are code, a heading or prose. */
export function scanLines(markdown: string): Scan {
  const source = markdown.replace(/^\uFEFF/, '');
  const plain = source.replace(ODD_SPACE, ' ').replace(INVISIBLE, '');
  const raws = splitLines(source);
  const texts = plain === source ? raws : splitLines(plain);
  const start = frontMatterLength(texts);
  const { spans, warnings } = findFences(texts, start);
  const lines: Line[] = [];
  const hidden = new HiddenRanges(texts, spans);
  let passed: number | null = null;
  const keepAsOne = (first: number, last: number, block: Line['block']) => {
    const raw = raws.slice(first, last + 1).join('\n');
    const text = block ? (texts[first] ?? '') : raw.trimStart().slice(0, 1);
    lines.push({ number: first + 1, raw, text, fenced: true, block, heading: null, label: null, step: null });
  };
  let [plainLines, landmarks, effort, isSkimming] = [0, 0, 0, false];
  for (let at = start; at < texts.length && landmarks <= MAX_LANDMARKS; at++) {
    const text = texts[at] ?? '';
    const last = hidden.endOf(at);
    const hasMarkup = last >= 0 || (text !== '' && MARKUP.test(text));
    const isLandmark = hasMarkup && last < 0 && text.length > 2 && LANDMARK.test(text);
    plainLines = hasMarkup ? 0 : plainLines + 1;
    if (effort >= MAX_READ_LINES && !isSkimming) {
      isSkimming = true;
      const message = 'The plan has too many lines of prose. From here on, no steps, files or checks are read.';
      warnings.push(errorAt(at + 1, message, SPLIT_IT));
    }
    if (!isLandmark && (isSkimming || plainLines > MAX_PLAIN_LINES)) passed ??= at;
    else {
      if (passed !== null) keepAsOne(passed, at - 1, null);
      passed = null;
      if (isLandmark) landmarks++;
      effort += text === '' ? BLANK_EFFORT : 1;
      if (last >= 0) keepAsOne(at, last, hidden.blockAt(at));
      else lines.push(proseLine(raws[at] ?? text, texts, at));
    }
    at = Math.max(at, last);
  }
  if (passed !== null) keepAsOne(passed, texts.length - 1, null);
  return { lines, isCut: landmarks > MAX_LANDMARKS, warnings };
}

/** Code fences and comments, asked for in the order of the lines. */
class HiddenRanges {
  private next = 0;
  private hasCommentEnd = true;

  constructor(
    private readonly texts: readonly string[],
    private readonly spans: readonly FenceSpan[],
  ) {}

  /** The last line of the fence or comment that starts at this one, or -1. */
  endOf(at: number): number {
    while ((this.spans[this.next]?.open ?? at) < at) this.next++;
    const span = this.spans[this.next];
    if (span?.open === at) return span.close;
    const text = this.texts[at] ?? '';
    return this.hasCommentEnd && text.length > 3 && /^\s*<!--/.test(text) ? this.commentEnd(at) : -1;
  }

  blockAt(at: number): Line['block'] {
    const span = this.spans[this.next];
    if (span?.open !== at) return null;
    const body = this.texts.slice(at + 1, span.close);
    const code = span.indent === 0 ? body : body.map((text) => text.slice(Math.min(span.indent, indentOf(text))));
    return { language: span.language, code: code.join('\n') };
  }

  /** A task that is commented out must not run. A comment that never ends hides nothing. */
  private commentEnd(start: number): number {
    for (let at = start, next = this.next; at < this.texts.length; at++) {
      const span = this.spans[next];
      if (span?.open === at) [at, next] = [span.close, next + 1];
      else if (this.texts[at]?.includes('-->')) return at;
    }
    this.hasCommentEnd = false;
    return -1;
  }
}

function proseLine(raw: string, texts: readonly string[], at: number): Line {
  const text = (texts[at] ?? '').slice(0, MAX_LINE_CHARS).trimEnd();
  const heading = text === '' ? null : (headingOf(text) ?? underlinedHeadingOf(text, texts, at));
  const step = stepHeadingOf(text, heading);
  return { number: at + 1, raw, text, fenced: false, block: null, heading, label: labelOf(text), step };
}

function splitLines(text: string): string[] {
  const end = lineSeparator(text);
  if (end === '\r' || !text.includes('\r')) return text.split(end);
  return text.split('\n').map((line) => (line.endsWith('\r') ? line.slice(0, line.endsWith('\r\r') ? -2 : -1) : line));
}

/** A document may also open with a horizontal rule, so front matter must start with a key. */
function frontMatterLength(texts: readonly string[]): number {
  const start = texts.slice(0, 10).findIndex((text) => text.trim() !== '');
  const mark = texts[start]?.trimEnd();
  if (mark !== '---' && mark !== '+++') return 0;
  const end = texts.findIndex((text, index) => index > start && [mark, '...'].includes(text.trimEnd()));
  const first = texts.slice(start + 1, Math.max(end, 0)).find((text) => text.trim() !== '' && !text.startsWith('# '));
  return first !== undefined && /^["']?[\w$-]+["']? ?[:：=]/.test(first) ? end + 1 : 0;
}

function headingOf(text: string): Heading | null {
  const match = HEADING.exec(text);
  if (!match) return null;
  const rest = text.slice(match[0].length).trim();
  return {
    level: match[1]?.length ?? 1,
    text: rest.endsWith('##') ? rest.replace(/[ \t]#{2,6}$/, '').trimEnd() : rest,
  };
}

/** Dashes under a line are far more often a rule, so they make a heading only of a task's or a group's title. */
function underlinedHeadingOf(text: string, texts: readonly string[], at: number): Heading | null {
  const below = texts[at + 1] ?? '';
  if (!/^(?:===+|---+)\s*$/.test(below) || (texts[at - 1] ?? '').trim() !== '') return null;
  if (below.startsWith('=')) return { level: 1, text };
  return /^\p{L}/u.test(text) && (taskHeadingOf(text) ?? groupHeadingOf(text)) ? { level: 2, text } : null;
}
