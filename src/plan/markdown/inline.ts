interface CodeSpan {
  code: string;
  start: number;
  end: number;
}

export interface Label {
  /** The name, in lower case. */
  name: string;
  rest: string;
}

const LIST_MARKER = /^(?:[-*+]|\d{1,4}[.)])[ \t]+(?:\[[ xX~/-]\](?:\\?\*)?[ \t]+)?/;
const LABEL = /^(\*\*|__)?([A-Za-z\u00c0-\u1fff\u3040-\ud7a3][^:：*`]{0,60})(\*\*)? ?[:：]/;

export function isListItem(text: string): boolean {
  return LIST_MARKER.test(text.trimStart());
}

/** A line's text without its indent, list marker and checkbox. */
export function itemText(text: string): string {
  return text.trim().replace(LIST_MARKER, '');
}

/** Reads `Name: rest`, in a list item or not, with the name or the whole line in bold or not. */
export function labelOf(text: string): Label | null {
  if (!text.includes(':') && !text.includes('：')) return null;
  const item = itemText(text);
  const match = LABEL.exec(item);
  if (!match) return null;
  const rest = item.slice(match[0].length);
  const name = (match[2] ?? '').trim().toLowerCase();
  return {
    name: name.endsWith('__') ? name.slice(0, -2) : name,
    rest: (match[1] && !match[3] ? rest.replace(match[1], '') : rest).trim(),
  };
}

/** The `code spans` of one line. A span ends at the next run of as many backticks as opened it. */
export function codeSpans(text: string): CodeSpan[] {
  const spans: CodeSpan[] = [];
  // The lengths that no later run has, so that no search is made twice in vain.
  const unmatched: number[] = [];
  for (let start = text.indexOf('`'); start >= 0; ) {
    const length = runAt(text, start);
    let close = unmatched.includes(length) ? -1 : text.indexOf('`', start + length);
    while (close >= 0 && runAt(text, close) !== length) close = text.indexOf('`', close + runAt(text, close));
    if (close >= 0) spans.push({ code: text.slice(start + length, close).trim(), start, end: close + length });
    else unmatched.push(length);
    start = text.indexOf('`', Math.max(start, close) + length);
  }
  return spans;
}

function runAt(text: string, start: number): number {
  let end = start;
  while (text[end] === '`') end++;
  return end - start;
}
