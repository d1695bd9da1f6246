import { codeSpans, itemText, labelOf } from '../markdown/inline.ts';
import { labelledItems } from '../markdown/labelled.ts';
import type { Line } from '../markdown/lines.ts';
import type { FileRef, Task } from '../model.ts';
import * as words from '../vocabulary.ts';

const FILES_LABEL = new RegExp(
  `^(?:(?:new|modified|affected|changed) |涉及|修改|対象|変更)?${words.FILES}(?: (?:to [\\w/]+|\\w+ed))?(?: ?\\([^()]*\\))?$`,
);
const FOREIGN_WRITING_VERB = new RegExp(`^${words.WRITING_VERB}`);
const WRITING_VERB =
  /^(?:create|add|new|modify|edit|update|change|rewrite|replace|extend|append|write|overwrite|refactor|rework|delete|remove|move|rename|split|extract|fix|implement|generate|regenerate)\b/;
const UNCERTAIN =
  /\b(?:only if|if (?:needed|necessary|required|any)|as needed|maybe|possibly|no changes?)\b|\((?:if\b|optional\))/i;
const LINE_RANGE = /(?::L?|#L)~?(\d[\d ,–~L+-]{0,60})$/;
/** The action of a path that the plan lists with no verb. */
const NO_VERB = 'unspecified';

export function filesOf(lines: readonly Line[]): FileRef[] {
  const files: FileRef[] = [];
  for (const item of labelledItems(lines, FILES_LABEL, { endAtCheckbox: true })) {
    for (const clause of item.split(/;(?= [A-Z][a-z]+:? `)/)) for (const file of fileRefsOf(clause)) files.push(file);
  }
  return files;
}

/** Whether the task must create, change or delete a file. `Test:` does not count: a final check only runs them. */
export function writesFiles(task: Task): boolean {
  return task.files.some(
    ({ action, optional }) => !optional && (WRITING_VERB.test(action) || FOREIGN_WRITING_VERB.test(action)),
  );
}

function fileRefsOf(item: string): FileRef[] {
  const label = labelOf(item);
  const labelled =
    label !== null && !/^\S*[./]\S*\.|^\S+\.\w+$/.test(label.name) && !/^\d+(?:-\d+)?(?:\s|$)/.test(label.rest);
  const text = labelled ? label.rest : itemText(item);
  const verb = labelled ? label.name : /^(\p{L}{1,20}) `/u.exec(text)?.[1]?.toLowerCase();
  if (/^(?:none|nothing|no|n\/a)\b(?![./_-]\w)/i.test(text)) return [];
  const optional = UNCERTAIN.test(item) ? { optional: true as const } : {};
  const paths = pathsIn(text).filter((path) => verb !== undefined || looksLikePath(path));
  return paths.map((written) => {
    const range = LINE_RANGE.exec(written);
    const [path, lines] = [written.slice(0, range?.index), range?.[1]?.trim() ?? null];
    return { action: verb ?? NO_VERB, path, lines, ...optional };
  });
}

/** The paths that lead the text. Code spans in the remark after them are names of other things. */
function pathsIn(text: string): string[] {
  const spans = codeSpans(text);
  const [only] = spans;
  if (only?.start === 0 && only.end === text.length) return only.code ? [only.code] : [];
  const paths: string[] = [];
  let end = 0;
  for (const span of spans) {
    const gap = text.slice(end, span.start).trim();
    const listed = /^(?:\([^()]*\) ?)?(?:[,+&、]|,? ?(?:and|or)|to|→|->)?$/.test(gap);
    if (end === 0 ? gap !== '' && !looksLikePath(span.code) : !listed) break;
    if (end === 0 || looksLikePath(span.code)) paths.push(span.code);
    end = span.end;
  }
  const bare = text.slice(0, spans[0]?.start).split(/ [—–(-]/, 1)[0] ?? '';
  const barePaths = bare.split(/,? (?:and )?/).filter(Boolean);
  const leading = barePaths.findIndex((word) => !looksLikePath(word));
  const named = barePaths.slice(0, leading < 0 ? undefined : leading);
  return named.length > 0 ? named : paths.filter(Boolean);
}

function looksLikePath(text: string): boolean {
  return !/\s/.test(text) && /\/|\.[A-Za-z]\w{0,11}(?:$|[:#])|^[A-Z][a-z]+file$|^[A-Z]{6,12}$/.test(text);
}
