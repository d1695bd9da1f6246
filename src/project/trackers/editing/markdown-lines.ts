export interface Line {
  number: number;
  /** The offset of the line's first character in the file. */
  offset: number;
  text: string;
  /** The line is in a code fence or a comment of several lines, where nothing is structure. */
  isLiteral: boolean;
  heading: { level: number; text: string } | null;
}

/** A file's lines. Those before `bodyStart` are front matter, and so literal. */
export function linesOf(text: string, bodyStart = 0): Line[] {
  const lines: Line[] = [];
  let closing: RegExp | null = null;
  for (const { 0: whole, 1: content = '', index: offset } of text.matchAll(/([^\r\n]*)(?:\r\n|\r|\n|$)/g)) {
    if (whole === '') break;
    const isBody = offset + whole.length > bodyStart;
    const wasLiteral = closing !== null;
    if (closing) closing = closing.test(content) ? null : closing;
    else if (isBody) closing = closingOf(content);
    const isLiteral = !isBody || wasLiteral || closing !== null;
    const heading = isLiteral ? null : headingOf(content);
    lines.push({ number: lines.length + 1, offset, text: content, isLiteral, heading });
  }
  return lines;
}

export function textOf(lines: readonly Line[]): string {
  return lines
    .map(({ text }) => text)
    .join('\n')
    .trim();
}

/** The lines under each heading that matches, up to the next one of its level or above. */
export function linesUnder(lines: readonly Line[], title: RegExp): Line[] {
  let level = 0;
  return lines.filter(({ heading }) => {
    if (heading && heading.level <= level) level = 0;
    if (level > 0) return true;
    if (heading && title.test(heading.text)) level = heading.level;
    return false;
  });
}

/** The text without the marks of emphasis, code and links. */
export function withoutMarkup(text: string): string {
  const inner = text.trim().replace(/^\[([^\]]*)\]\([^)]*\)$/, '$1');
  return inner.replace(/[*`~]/g, '').replace(/\s+/g, ' ').trim();
}

function closingOf(line: string): RegExp | null {
  const fence = /^\s*(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1];
  if (fence) return new RegExp(`^\\s*${fence[0]}{${fence.length},}\\s*$`);
  return /^\s*<!--/.test(line) && !line.includes('-->') ? /-->/ : null;
}

function headingOf(line: string): Line['heading'] {
  const [, marks, rest = ''] = /^\s{0,3}(#{1,6})\s(.*)/.exec(line) ?? [];
  const text = rest
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/ #+$/, '')
    .replace(/^\*\*(.*)\*\*$/, '$1');
  return marks ? { level: marks.length, text } : null;
}
