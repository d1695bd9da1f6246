import { oneLine } from '../../text/printable.ts';
import { clip } from '../../text/words.ts';
import { itemText } from '../markdown/inline.ts';
import type { Line } from '../markdown/lines.ts';
import { documentTitle } from '../markdown/lines.ts';
import { scanLines } from '../markdown/scan.ts';
import { errorAt, type Warning, warningAt } from '../model.ts';
import type { RecordList, TaskRecord } from './records.ts';

// GSD's tags look like XML, but hold markdown and code with a bare < or &, which no XML parser takes.

const OPENING = /^\s*(?:<tasks>\s*)?<(task|feature)(\s[^<>]*)?>/i;
const ENTITIES = new Map(Object.entries({ amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" }));
/** These tell GSD's own agent to run the whole plan and to report on it. */
const FOR_GSD = ['execution_context', 'output'];

interface Element {
  line: number;
  attributes: string;
  inner: string;
}

/** The `<task>` elements of a GSD plan. Null for any other text. */
export function readTaskElements(text: string): Omit<RecordList, 'topic'> | null {
  if (!/^\s{0,20}<(?:objective|tasks)>/im.test(text)) return null;
  const { lines } = scanLines(text);
  const warnings: Warning[] = [];
  const { elements, outside } = splitElements(lines, warnings);
  if (elements.length === 0) return null;
  const around = outside.map(({ raw }) => raw).join('\n');
  const records: TaskRecord[] = [];
  let hold: string | undefined;
  for (const [index, element] of elements.entries()) {
    const type = attributeOf(element, 'type')?.toLowerCase() ?? '';
    if (!type.startsWith('checkpoint')) {
      records.push({ ...recordOf(element, index), hold });
      hold = undefined;
      continue;
    }
    const ask = checkpointText(element);
    const before = records.at(-1);
    // The next task may need a decision or a login. A look at the result can wait.
    const isNeeded = !type.endsWith('verify') || !before;
    if (isNeeded) hold = clip(`${hold ?? 'The plan asks this of you first:'} ${ask}`, 3000);
    if (!isNeeded || index === elements.length - 1) before?.toVerify?.push(ask);
    const message = `This checkpoint is for you, and no agent does it: ${clip(ask, 100)}`;
    warnings.push(warningAt(element.line, message, 'To give it to an agent, make it type="auto".'));
  }
  const last = records.at(-1);
  for (const text of verifyTexts(contentOf(around, 'verification'))) last?.verify?.push(text);
  const goal = contentOf(around, 'objective')?.split(/\n\s*\n/, 1)[0];

  return {
    title: documentTitle(outside) || (goal ? clip(oneLine(goal).replace(/\.(?: .*|$)/, ''), 100) : null),
    goal: goal ? oneLine(goal) : null,
    header: FOR_GSD.reduce(withoutElement, around)
      .replace(/<\/?tasks>/gi, '')
      .replace(/\n{3,}/g, '\n\n'),
    records,
    warnings,
  };
}

function splitElements(lines: readonly Line[], warnings: Warning[]): { elements: Element[]; outside: Line[] } {
  const elements: Element[] = [];
  const outside: Line[] = [];
  let open: { element: Element; tag: string } | null = null;
  const neverClosed = ({ element, tag }: NonNullable<typeof open>) =>
    warnings.push(errorAt(element.line, `This <${tag}> is never closed.`, `End it with </${tag}>.`));
  for (const line of lines) {
    const [opening, name, attributes = ''] = (!line.fenced && OPENING.exec(line.raw)) || [];
    const tag = name?.toLowerCase();
    // A test-first plan has one <feature> in place of tasks.
    const starts = tag === 'task' || (tag === 'feature' && !open && elements.length === 0);
    if (starts) {
      if (open) neverClosed(open);
      open = { element: { line: line.number, attributes, inner: '' }, tag };
      elements.push(open.element);
    }
    if (!open) {
      outside.push(line);
      continue;
    }
    const rest = starts ? line.raw.slice(opening?.length) : line.raw;
    const end: number = line.fenced ? -1 : rest.search(new RegExp(`</${open.tag}>\\s*(?:</tasks>\\s*)?$`, 'i'));
    open.element.inner += `${end < 0 ? rest : rest.slice(0, end)}\n`;
    if (end >= 0) open = null;
  }
  if (open) neverClosed(open);
  return { elements, outside };
}

function recordOf(element: Element, index: number): TaskRecord {
  const { line, inner } = element;
  const name =
    nameOf(element) ??
    inner
      .replace(/<\/?\w+>|^#+ /gm, '')
      .trim()
      .split('\n', 1)[0] ??
    '';
  const [, id, aside = '', title = name] =
    /^task (\d[\w.-]{0,20}?)( \([^()]{1,40}\))? ?(?:[:：—–]|[.-] )\s*(.+)/is.exec(name) ?? [];
  const criteria = ['done', 'acceptance_criteria'].flatMap((tag) => contentOf(inner, tag)?.split('\n') ?? []);
  const files = contentOf(inner, 'files')?.split(/\n|,\s(?![^()]{0,200}\))/) ?? [];
  return {
    id: id ?? attributeOf(element, 'id') ?? String(index + 1),
    title: title + aside,
    line,
    status: attributeOf(element, 'status'),
    body: inner.replace(/^\n+/, '').trimEnd(),
    files: files.map(itemText).filter(Boolean),
    acceptance: criteria.map(itemText).filter(Boolean),
    verify: verifyTexts(contentOf(inner, 'verify')),
    toVerify: [],
  };
}

/** `<automated>` holds a command and nothing else, and `<manual>` is the person's. */
function verifyTexts(verify: string | null): string[] {
  const [prose = '', ...parts] = withoutElement(verify ?? '', 'manual').split(/<automated>/i);
  const scripts = parts.map((part) => part.split(/<\/automated>/i, 1)[0]?.trim() ?? '');
  const isProse = (script: string) => /^(?:`|run\b)/i.test(script) || /^[^'"]* (?:passes|succeeds)\b/.test(script);
  return [prose, ...scripts.map((script) => (isProse(script) ? script : `~~~~sh\n${script}\n~~~~`))];
}

function checkpointText(element: Element): string {
  const tags = ['decision', 'action', 'how-to-verify', 'instructions'];
  const parts = tags.flatMap((tag) => contentOf(element.inner, tag) ?? []);
  const options = contentOf(element.inner, 'options')?.split(/(?=<name>)/i) ?? [];
  const choices = options.flatMap((option) => contentOf(option, 'name') ?? []).join('; ');
  const text = parts.join(' ') || element.inner.replace(/<\/?[\w-]+>/g, ' ');
  return clip(`${text}${choices && ` (${choices})`}`.replace(/\s+/g, ' ').trim(), 1000);
}

function nameOf(element: Element): string | null {
  // A name further on is part of some code that the task quotes.
  const [head = ''] = element.inner.split(/<action>|```/i, 1);
  return ['name', 'n', 'title'].map((tag) => contentOf(head, tag) || attributeOf(element, tag)).find(Boolean) ?? null;
}

function attributeOf({ attributes }: Element, name: string): string | null {
  const [, double, single] = new RegExp(`\\s${name}=(?:"([^"]*)"|'([^']*)')`, 'i').exec(attributes) ?? [];
  return decoded(double ?? single ?? '').trim() || null;
}

/** A tag counts at the start of a line or after another tag, and not where a sentence mentions it. */
function spanOf(text: string, tag: string): { start: number; from: number; to: number; end: number } | null {
  const opening = new RegExp(`(?<=^|>)[ \\t]{0,40}<${tag}(?: [^<>]{0,200})?>`, 'im').exec(text);
  if (!opening) return null;
  const from = opening.index + opening[0].length;
  const length = text.slice(from).search(new RegExp(`</${tag}>`, 'i'));
  return length < 0 ? null : { start: opening.index, from, to: from + length, end: from + length + tag.length + 3 };
}

function contentOf(text: string, tag: string): string | null {
  const span = spanOf(text, tag);
  return span && decoded(text.slice(span.from, span.to)).trim();
}

function withoutElement(text: string, tag: string): string {
  const span = spanOf(text, tag);
  return span ? text.slice(0, span.start) + text.slice(span.end) : text;
}

function decoded(text: string): string {
  return text.replace(/<!\[CDATA\[|\]\]>/g, '').replace(/&(\w{2,4});/g, (whole, name) => ENTITIES.get(name) ?? whole);
}
