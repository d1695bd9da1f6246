import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from './terminal-library.ts';
import { accent, dim, plain, type Style } from './theme.ts';

/** A line's indent, with its bullet, time or label. */
const LEAD = /^ *(?:[-*] (?:\[.\] )?|\d\d:\d\d |\w[\w -]{0,14}? {2,})?/;
const MAX_REMEMBERED = 2000;
const fitted = new Map<string, string>();

/**
 * A styled line of exactly this width. A file's name can hold a line break, which is spelt out.
 * Measuring is most of a frame's cost, and most lines come again.
 */
export function fit(line: string, width: number): string {
  const key = `${width} ${line}`;
  let result = fitted.get(key);
  if (result === undefined) {
    if (fitted.size >= MAX_REMEMBERED) fitted.clear();
    const single = line.replaceAll('\n', '\\n');
    const spare = width - visibleWidth(single);
    result = spare >= 0 ? single + ' '.repeat(spare) : truncateToWidth(single, Math.max(0, width), '…', true);
    fitted.set(key, result);
  }
  return result;
}

/** The same for plain text that is styled afterwards. */
export function fitPlain(text: string, width: number): string {
  return fit(plain(text), width).replaceAll('\x1b[0m', '');
}

/** Two styled parts at the two ends of a line. The left one gives way. */
export function spread(left: string, right: string, width: number): string {
  return right ? `${fit(left, width - visibleWidth(right) - 1)} ${right}` : fit(left, width);
}

/** Plain text as styled lines. What wraps lines up under the text of its bullet, time or label. */
export function wrap(text: string, width: number, paint: Style = plain): string[] {
  return plain(text)
    .split('\n')
    .flatMap((line) => {
      if (line.length * 2 <= width) return [paint(line)];
      const lead = LEAD.exec(line)?.[0].slice(0, width >> 1) ?? '';
      const parts = wrapTextWithAnsi(line.slice(lead.length), Math.max(1, width - lead.length));
      return parts.map((part, index) => paint((index === 0 ? lead : ' '.repeat(lead.length)) + part));
    });
}

interface Box {
  title: string;
  /** The corner text goes at the right of the bottom border. */
  corner: string;
  lines: readonly string[];
  width: number;
  height: number;
  isFocused?: boolean;
}

/** Lines in a border, with a column of space at each side. */
export function box({ title, corner, lines, width, height, isFocused }: Box): string[] {
  const paint = isFocused ? accent : dim;
  const label = (text: string) => text && ` ${fit(text, Math.min(visibleWidth(text), width - 6))} `;
  const rule = (text: string) => '─'.repeat(Math.max(0, width - 3 - visibleWidth(text)));
  const [top, bottom, side] = [label(title), label(corner), paint('│')];
  const body = Array.from(
    { length: Math.max(0, height - 2) },
    (_, row) => `${side} ${fit(lines[row] ?? '', width - 4)}\x1b[0m ${side}`,
  );
  return [paint('╭─') + top + paint(`${rule(top)}╮`), ...body, paint(`╰${rule(bottom)}`) + bottom + paint('─╯')];
}

/** When the range is empty, `low` wins. */
export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(value, high));
}

/** Says which part of a long text is in view. */
export function position(top: number, shown: number, total: number): string {
  return total > shown ? dim(`${top + 1}–${Math.min(total, top + shown)} of ${total}`) : '';
}
