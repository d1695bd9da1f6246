import { findFences } from './fences.ts';
import { groupHeadingOf, taskHeadingOf } from './headings.ts';
import { type Label, labelOf } from './inline.ts';
import type { Warning } from './model.ts';

export interface Line {
  number: number;
  /** As the file has it. */
  raw: string;
  /** With plain spaces for the unusual ones, and none at the end of prose. */
  text: string;
  /** No part of the plan's structure: a code fence with its first and last line, a comment or front matter. */
  fenced: boolean;
  /** The code block that this line opens. */
  block: CodeBlock | null;
  heading: Heading | null;
  label: Label | null;
}

export interface CodeBlock {
  language: string;
  code: string;
}

export interface Heading {
  level: number;
  text: string;
}

export interface Scan {
  lines: Line[];
  /** How many of the first lines are front matter. */
  frontMatter: number;
  warnings: Warning[];
}

const ODD_SPACE = /[\u00a0\u2000-\u200a\u202f\u3000]/g;
const INVISIBLE = /[\u200b\u2060\ufeff]/g;
const HEADING = /^ {0,3}(#{1,6})[ \t]/;

/** Splits markdown into lines that know whether they are code, a heading or prose. */
export function scanLines(markdown: string): Scan {
  const raws = splitLines(markdown.replace(/^\uFEFF/, ''));
  const plain = markdown.replace(ODD_SPACE, ' ').replace(INVISIBLE, '');
  const texts = plain === markdown ? raws : splitLines(plain);
  const frontMatter = frontMatterLength(texts);
  const { spans, warnings } = findFences(frontMatter > 0 ? [...texts].fill('', 0, frontMatter) : texts);
  const lines = texts.map((text, index): Line => {
    const fenced = index < frontMatter;
    return { number: index + 1, raw: raws[index] ?? text, text, fenced, block: null, heading: null, label: null };
  });
  for (const { open, close, indent, language } of spans) {
    const body = texts.slice(open + 1, close);
    const code = (indent === 0 ? body : body.map((text) => text.slice(Math.min(indent, indentOf(text))))).join('\n');
    hide(lines, open, close);
    const opener = lines[open];
    if (opener) opener.block = { language, code };
  }
  if (plain.includes('<!--')) hideComments(lines);
  lines.forEach((line, index) => {
    if (line.fenced || line.text === '') return;
    line.text = line.text.trimEnd();
    line.heading = headingOf(line.text) ?? underlinedHeadingOf(lines, index);
    line.label = labelOf(line.text);
  });
  return { lines, frontMatter, warnings };
}

/** A lone carriage return ends a line only in a file that has no other line ends. */
export function lineEndOf(text: string): '\n' | '\r' {
  return text.includes('\n') || !text.includes('\r') ? '\n' : '\r';
}

export function indentOf(text: string): number {
  return text.length - text.trimStart().length;
}

export function isBlank(line: Line): boolean {
  return line.text === '' || (line.fenced && line.text.trim() === '');
}

export function isRule(line: Line): boolean {
  return !line.fenced && line.text.length >= 3 && /^(?:---+|\*\*\*+|___+)$/.test(line.text.trim());
}

/** What a heading, or a bold line that serves as one, says: in lower case, with no colon or decoration. */
export function captionOf({ heading, text }: Line): string | null {
  const said = heading?.text ?? (text.endsWith('**') ? /^\*\*([^*]{1,60})\*\*$/.exec(text.trim())?.[1] : undefined);
  if (said === undefined) return null;
  return said
    .slice(0, 200)
    .replace(/^\P{L}+|[*:： ]+$/gu, '')
    .toLowerCase();
}

/** The name of what follows a heading, a bold line, or a label that starts a paragraph. */
export function subjectOf(line: Line): string | null {
  return captionOf(line) ?? (line.label && /^[^\s\d+*-]|^\*\*/.test(line.text) ? line.label.name : null);
}

/** The lines as markdown, less the blank lines and horizontal rules at both ends. */
export function textOf(lines: readonly Line[]): string {
  const hasContent = (line: Line) => !isBlank(line) && !isRule(line);
  const first = lines.findIndex(hasContent);
  if (first < 0) return '';
  return lines
    .slice(first, lines.findLastIndex(hasContent) + 1)
    .map((line) => line.raw)
    .join('\n');
}

function splitLines(text: string): string[] {
  const end = lineEndOf(text);
  const lines = text.split(end);
  return end === '\n' && text.includes('\r') ? lines.map((line) => line.replace(/\r{1,2}$/, '')) : lines;
}

/** A document may also open with a horizontal rule, so front matter must start with a key. */
function frontMatterLength(texts: readonly string[]): number {
  const start = texts.findIndex((text) => text.trim() !== '');
  const mark = texts[start]?.trimEnd();
  if (mark !== '---' && mark !== '+++') return 0;
  const end = texts.findIndex((text, index) => index > start && [mark, '...'].includes(text.trimEnd()));
  const first = texts.slice(start + 1, Math.max(end, 0)).find((text) => text.trim() !== '' && !text.startsWith('# '));
  return first !== undefined && /^["']?[\w$-]+["']? ?[:：=]/.test(first) ? end + 1 : 0;
}

/** A task that is commented out must not run. A comment that never ends hides nothing. */
function hideComments(lines: Line[]): void {
  let open: number | null = null;
  lines.forEach(({ fenced, text }, index) => {
    if (fenced) return;
    if (open === null && text.trimStart().startsWith('<!--')) open = index;
    if (open === null || !text.includes('-->')) return;
    hide(lines, open, index);
    open = null;
  });
}

function hide(lines: Line[], first: number, last: number): void {
  for (let at = first, line = lines[at]; line && at <= last; line = lines[++at]) {
    line.fenced = true;
    line.block = null;
  }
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
function underlinedHeadingOf(lines: readonly Line[], index: number): Heading | null {
  const below = lines[index + 1]?.text ?? '';
  if (below.length < 3 || !/^(?:===+|---+)\s*$/.test(below) || (lines[index - 1]?.text ?? '') !== '') return null;
  const text = lines[index]?.text ?? '';
  if (below.startsWith('=')) return { level: 1, text };
  return /^\p{L}/u.test(text) && (taskHeadingOf(text) ?? groupHeadingOf(text)) ? { level: 2, text } : null;
}
