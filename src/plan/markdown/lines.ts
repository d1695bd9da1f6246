import type { Label } from './inline.ts';

/** A line of prose, or a whole code fence or comment. */
export interface Line {
  number: number;
  /** The text as the file has it. */
  raw: string;
  /** The text with plain spaces in place of unusual ones. Prose has none at its end. */
  text: string;
  /** The line is a code fence or a comment, and so no part of the plan's structure. */
  fenced: boolean;
  block: CodeBlock | null;
  heading: Heading | null;
  label: Label | null;
  /** The step that this line starts by name. */
  step: { number: number; title: string } | null;
}

export interface CodeBlock {
  language: string;
  code: string;
}

export interface Heading {
  level: number;
  text: string;
}

/** A lone carriage return ends a line only in a file that has no other line ends. */
export function lineSeparator(text: string): '\n' | '\r' {
  return text.includes('\n') || !text.includes('\r') ? '\n' : '\r';
}

export function indentOf(text: string): number {
  return text.length - text.trimStart().length;
}

export function isBlank(line: Line): boolean {
  return line.text === '';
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

/** The lines whose numbers are from `first` to `last`. */
export function between(lines: readonly Line[], first: number, last = Infinity): Line[] {
  return lines.slice(indexOfLine(lines, first), indexOfLine(lines, last + 1));
}

/** The index of the first line with this number or a higher one. */
export function indexOfLine(lines: readonly Line[], number: number): number {
  return firstFrom(lines, number, (line) => line.number);
}

/** The same for anything that is in the order of its lines. */
export function firstFrom<T>(items: readonly T[], number: number, lineOf: (item: T) => number): number {
  let low = 0;
  for (let high = items.length; low < high; ) {
    const middle = (low + high) >> 1;
    const item = items[middle];
    if (item !== undefined && lineOf(item) < number) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The text of the first `#` heading. */
export function documentTitle(lines: readonly Line[]): string {
  return lines.find(({ heading }) => heading?.level === 1)?.heading?.text ?? '';
}
