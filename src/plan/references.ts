import { ID } from './headings.ts';
import { codeSpans, labelOf } from './inline.ts';
import type { Line } from './lines.ts';
import type { Task } from './model.ts';

const DOCUMENT = /\.(?:md|mdx|markdown|rst|adoc|txt|pdf)$/i;
const DOCUMENT_LABEL = /\b(?:design|spec|specification|doc|document|prd|rfc|adr|requirements|research|plan)s?\b/;
const MENTION = new RegExp(
  `\\b(?:task|iteration)s? #?(${ID}(?:(?:,? (?:and|or|to|through|&) |, ?|/| [–-] )${ID}){0,20})`,
  'gi',
);
/** A longer range means "everything so far", which is no pointer to a task. */
const MAX_RANGE = 50;

/** The documents that the prose points to. A file that the plan itself creates is none of them. */
export function documentsOf(lines: readonly Line[], tasks: readonly Task[]): string[] {
  const created = new Set(
    tasks.flatMap(({ files }) => files.filter(({ action }) => action === 'create').map(({ path }) => path)),
  );
  const paths = lines
    .flatMap(({ fenced, text }) => (fenced || text === '' ? [] : pathsIn(text)))
    .map((path) => path.replace(/#.*|:[\d-]{1,20}$/s, ''));
  return [...new Set(paths)].filter(
    (path) => DOCUMENT.test(path) && !/[\s*<>{}$:`]|^www\./.test(path) && !/^\.\w+$/.test(path) && !created.has(path),
  );
}

/** Makes a function that gives the addresses of the other tasks that a task's prose mentions. */
export function referenceFinder(tasks: readonly Task[]): (task: Task, lines: readonly Line[]) => string[] {
  const byId = new Map<string, Task[]>();
  for (const task of tasks) {
    if (!byId.get(task.id)?.push(task)) byId.set(task.id, [task]);
  }
  return (task, lines) => {
    const lists = lines.flatMap(({ fenced, text }) =>
      fenced || text === '' ? [] : Array.from(text.matchAll(MENTION), (match) => match[1] ?? ''),
    );
    const ids = new Set(lists.flatMap((list) => idsIn(list, byId)));
    ids.delete(task.id);
    return [...ids].flatMap((id) => nearest(byId.get(id) ?? [], task)?.address ?? []);
  };
}

function pathsIn(text: string): string[] {
  const links = Array.from(text.matchAll(/\]\(<?([^()\s<>]{1,500})/g), (match) => match[1] ?? '');
  const label = labelOf(text);
  const bare = label && DOCUMENT_LABEL.test(label.name) ? /^@?([\w./~-]{1,500}\w)/.exec(label.rest)?.[1] : undefined;
  const spans = codeSpans(text).filter(({ end }) => !text.startsWith('](', end));
  return [...(bare ? [bare] : []), ...links, ...spans.map(({ code }) => code)];
}

function idsIn(list: string, known: ReadonlyMap<string, unknown>): string[] {
  const items = list.replace(/ (?:to|through|[–-]) /gi, '-').split(/,? (?:and|or|&) |, ?|\//i);
  return items.flatMap((item) => {
    if (known.has(item)) return [item];
    const [, from, to] = /^(\d+)[–-](\d+)$/.exec(item) ?? [];
    const length = Number(to) - Number(from) + 1;
    return length > 0 && length <= MAX_RANGE
      ? Array.from({ length }, (_, step) => String(Number(from) + step))
      : item.split(/[–-]/);
  });
}

/** Where numbering restarts, an id means the task in the same group, else the latest one before. */
function nearest(namesakes: readonly Task[], task: Task): Task | undefined {
  let low = 0;
  for (let high = namesakes.length; low < high; ) {
    const middle = (low + high) >> 1;
    if ((namesakes[middle]?.line ?? 0) < task.line) low = middle + 1;
    else high = middle;
  }
  const [before, after] = [namesakes[low - 1], namesakes[low]];
  return after?.group === task.group && before?.group !== task.group ? after : (before ?? after);
}
