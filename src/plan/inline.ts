export interface CodeSpan {
  code: string;
  start: number;
  end: number;
}

export interface Label {
  /** Lower case. */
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
  const [whole, opening, name = '', closing] = LABEL.exec(item) ?? [];
  if (whole === undefined) return null;
  let rest = item.slice(whole.length);
  if (opening && !closing) rest = rest.replace(opening, '');
  return { name: name.trim().replace(/__$/, '').toLowerCase(), rest: rest.trim() };
}

/** The `code spans` of one line. A span ends at the next run of as many backticks as opened it. */
export function codeSpans(text: string): CodeSpan[] {
  if (!text.includes('`')) return [];
  const runs = Array.from(text.matchAll(/`+/g), (match) => ({ at: match.index, length: match[0].length }));
  const lastOfLength = new Map(runs.map((run) => [run.length, run]));
  const spans: CodeSpan[] = [];
  let opener: (typeof runs)[number] | null = null;
  for (const run of runs) {
    if (opener === null) {
      if (lastOfLength.get(run.length) !== run) opener = run;
    } else if (run.length === opener.length) {
      spans.push({
        code: text.slice(opener.at + run.length, run.at).trim(),
        start: opener.at,
        end: run.at + run.length,
      });
      opener = null;
    }
  }
  return spans;
}
