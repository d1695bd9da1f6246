import { defuse } from './forge-triggers.ts';
import { oneLine } from './printable.ts';

/** commitlint's conventional rules allow no longer line in a subject, a body or a footer. */
export const MAX_COMMIT_LINE = 100;

/** The width to fall back on when a hook has a lower limit. The usual ones, such as gitlint's 80, are no lower. */
export const SHORT_COMMIT_LINE = 72;

const ELLIPSIS = '…';

/** Outside text as part of one line of a commit message: harmless, and no longer than `maxLength`. */
export function fitLine(text: string, maxLength = MAX_COMMIT_LINE): string {
  const line = defuse(oneLine(text));
  if (line.length <= maxLength) return line;
  // A line that has to be cut is cut by bytes, which is how a hook in the C locale counts.
  const encoder = new TextEncoder();
  const bytes = new Uint8Array(Math.max(0, maxLength - encoder.encode(ELLIPSIS).length));
  // The cut can turn "#1st" into "#1".
  return defuse(line.slice(0, encoder.encodeInto(line, bytes).read).trimEnd()) + ELLIPSIS;
}

/** Wraps words that each fit the width. Every line after the first leaves space for an indent of `margin`. */
export function wrapWords(words: readonly string[], margin = 0, width = MAX_COMMIT_LINE): string[] {
  const lines: string[] = [];
  for (const word of words) {
    const longer = lines.length > 0 && `${lines.at(-1)} ${word}`;
    if (longer && longer.length + (lines.length > 1 ? margin : 0) <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}
