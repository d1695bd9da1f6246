import { findFences } from './fences.ts';
import type { Warning } from './model.ts';

export interface Line {
  number: number;
  text: string;
  /** Part of a code fence, its first and last line included. */
  fenced: boolean;
  /** The code block that this line opens. */
  block: CodeBlock | null;
  heading: Heading | null;
}

export interface CodeBlock {
  language: string;
  code: string;
}

export interface Heading {
  level: number;
  text: string;
}

/** Splits markdown into lines that know whether they are code, a heading or prose. */
export function scanLines(markdown: string): { lines: Line[]; warnings: Warning[] } {
  const texts = markdown.replace(/^\uFEFF/, '').split(/\r?\n/);
  const { spans, warnings } = findFences(texts);
  const lines = texts.map((text, index): Line => {
    return { number: index + 1, text, fenced: false, block: null, heading: headingOf(text) };
  });
  for (const { open, close, indent, language } of spans) {
    const body = texts.slice(open + 1, close).map((text) => text.slice(Math.min(indent, indentOf(text))));
    for (const line of lines.slice(open, close + 1)) {
      line.fenced = true;
      line.heading = null;
      if (line.number === open + 1) line.block = { language, code: body.join('\n') };
    }
  }
  return { lines, warnings };
}

export function indentOf(text: string): number {
  return text.length - text.trimStart().length;
}

export function isBlank(line: Line): boolean {
  return line.text.trim() === '';
}

export function isRule(line: Line): boolean {
  return !line.fenced && /^(?:---+|\*\*\*+|___+)$/.test(line.text.trim());
}

/** The lines as markdown, less the blank lines and horizontal rules at both ends. */
export function textOf(lines: readonly Line[]): string {
  const hasContent = (line: Line) => !isBlank(line) && !isRule(line);
  return lines
    .slice(Math.max(0, lines.findIndex(hasContent)), lines.findLastIndex(hasContent) + 1)
    .map((line) => line.text)
    .join('\n');
}

function headingOf(text: string): Heading | null {
  const [whole, hashes = ''] = /^ {0,3}(#{1,6})[ \t]/.exec(text) ?? [];
  if (whole === undefined) return null;
  const rest = text.slice(whole.length).trim();
  return { level: hashes.length, text: rest.replace(/[ \t]#{2,6}$/, '').trimEnd() };
}
