import { groupBy } from '../lists.ts';
import { CODE, ID } from './layout/headings.ts';
import { codeSpans } from './markdown/inline.ts';
import { firstFrom, type Line } from './markdown/lines.ts';
import type { Task } from './model.ts';
import * as words from './vocabulary.ts';

const DOCUMENT = /\.(?:md|mdx|markdown|rst|adoc|txt|pdf)$/i;
const NAMES_DOCUMENT = /\.(?:md|markdown|rst|adoc|txt|pdf)/i;
const DOCUMENT_LABEL = /\b(?:design|spec|specification|doc|document|prd|rfc|adr|requirements|research|plan)s?\b/;
const MENTION = new RegExp(
  `(?<![A-Za-z])(?:${words.TASK}s?(?: #?|(?=\\d))|(?=${CODE}))(${ID}(?:(?:,? (?:and|or|to|through|&) |, ?|/| [–-] )${ID}){0,20})`,
  'gi',
);
/** A longer range means "everything so far", which is no pointer to a task. */
const MAX_RANGE = 50;
const MAX_LISTS = 50;

/** The documents that the prose points to. A file that the plan itself creates is none of them. */
export function documentsOf(lines: readonly Line[], tasks: readonly Task[]): string[] {
  const created = new Set(
    tasks.flatMap(({ files }) => files.filter(({ action }) => action === 'create').map(({ path }) => path)),
  );
  const paths = lines
    .filter(({ fenced, text }) => !fenced && text.length > 3 && NAMES_DOCUMENT.test(text))
    .flatMap(pathsIn)
    .map((path) => path.replace(/#.*|:[\d-]{1,20}$/s, ''));
  return [...new Set(paths)].filter(
    (path) => DOCUMENT.test(path) && !/[\s*<>{}$:`]|^www\./.test(path) && !/^\.\w+$/.test(path) && !created.has(path),
  );
}

/** The lists of ids that follow the word "task" in the prose, each as written. */
export function mentionsIn(lines: readonly Line[]): string[] {
  const lists: string[] = [];
  for (const { fenced, text } of lines) {
    if (fenced || text.length < 2) continue;
    // `matchAll` would copy this large pattern for each line.
    for (let match = MENTION.exec(text); match; match = MENTION.exec(text)) lists.push(match[1] ?? '');
  }
  return lists;
}

/** Finds the tasks that a plan's words mean by their ids. */
export class TaskIndex<T extends Pick<Task, 'id' | 'line' | 'group'>> {
  private readonly byId: Map<string, T[]>;

  constructor(tasks: readonly T[]) {
    this.byId = groupBy(tasks, ({ id }) => id);
  }

  /** The ids in lists such as "1, 3 and 5-7", each once. */
  idsIn(lists: readonly string[]): string[] {
    return [...new Set([...new Set(lists)].slice(0, MAX_LISTS).flatMap((list) => idsIn(list, this.byId)))];
  }

  /** Where numbering restarts, an id means the task in the same group, else the latest one before. */
  find(id: string, from: Pick<Task, 'line' | 'group'>): T | undefined {
    const namesakes = this.byId.get(id) ?? [];
    const at = firstFrom(namesakes, from.line, ({ line }) => line);
    const [before, after] = [namesakes[at - 1], namesakes[at]];
    return after?.group === from.group && before?.group !== from.group ? after : (before ?? after);
  }
}

function pathsIn({ text, label }: Line): string[] {
  const links = Array.from(text.matchAll(/\]\(<?([^()\s<>]{1,500})/g), (match) => match[1] ?? '');
  const bare = label && DOCUMENT_LABEL.test(label.name) ? /^@?([\w./~-]{1,500}\w)/.exec(label.rest)?.[1] : undefined;
  const spans = codeSpans(text).filter(({ end }) => !text.startsWith('](', end));
  return [...(bare ? [bare] : []), ...links, ...spans.map(({ code }) => code)];
}

function idsIn(list: string, known: ReadonlyMap<string, unknown>): string[] {
  const items = list.replace(/ (?:to|through|[–-]) /gi, '-').split(/,? (?:and|or|&) |, ?|\//i);
  return items.flatMap((item) => {
    if (known.has(item)) return [item];
    const [, prefix = '', from = '', to] = /^([A-Z]?|\d+\.)(\d+)[–-]\1?(\d+)$/.exec(item) ?? [];
    const length = Number(to) - Number(from) + 1;
    return length > 0 && length <= MAX_RANGE
      ? Array.from({ length }, (_, step) => prefix + String(Number(from) + step).padStart(from.length, '0'))
      : item.split(/[–-]/);
  });
}
