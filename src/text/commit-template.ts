import { fitLine, MAX_COMMIT_LINE, wrapWords } from './commit-line.ts';
import { defuse } from './forge-triggers.ts';
import { oneLine } from './printable.ts';

/** This template has no scope, since many projects allow only scopes from a list. */
export const CONVENTIONAL_TEMPLATE = '{type}: {subject}';

export const PLACEHOLDERS = ['{title}', '{id}', '{topic}', '{type}', '{subject}'];
const PLACEHOLDER = /\{[\w -]*\}/g;
const MIN_VALUE = 12;

const CONVENTIONAL = /^(build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(\([^()\n]+\))?!?: (?=\S)/;
/** Matches the start of a subject such as "[ORCH-12] ", "ORCH-12 " or "ledger: ". */
const PREFIX = /^(?:(?:\[[^\]\n]+\]|[A-Z][A-Z\d]+-\d+):? |[^\s:]+: )+/;
/** The first that fits a title gives its type. Any other title is a `feat`, or a `fix` if it is an issue's. */
const TYPES: readonly [type: string, title: RegExp][] = [
  ['fix', /^(?:fix|mend|repair|correct)\b/i],
  ['test', /^(?:(?:add|write) (?:\S+ ){0,2})?tests?\b/i],
  ['docs', /^(?:document\b|(?:(?:add|write|update) (?:the )?)?(?:docs|documentation|readme|changelog)\b)/i],
  ['refactor', /^(?:refactor|rename|extract|simplify|tidy)\b/i],
  ['chore', /^(?:merge branch|bump|upgrade|set ?up|clean ?up)\b/i],
  ['feat', /^(?:add|allow|support|implement|feature)\b/i],
];

interface CommitFacts {
  title: string;
  id: string;
  topic: string;
  /** The conventional type, such as `fix`. By default it is told from the title. */
  type?: string;
  /** The title is an issue's, which most often names a fault. */
  isIssue?: boolean;
}

export function isConventional(subject: string): boolean {
  return CONVENTIONAL.test(subject);
}

/** Whether a message that the person gives is a template. Other braces may be plain words, as in "GET /users/{id}". */
export function isTemplate(message: string): boolean {
  return /\{(?:title|subject)\}/.test(message);
}

export function unknownPlaceholders(template: string): string[] {
  return (template.match(PLACEHOLDER) ?? []).filter((name) => !PLACEHOLDERS.includes(name));
}

/** The template's own words stay as they are. What is filled in is made harmless, and cut until its line fits. */
export function fillTemplate(template: string, facts: CommitFacts): string {
  const values = valuesOf(facts);
  return template.replace(/^.+$/gm, (line) => {
    const fill = (maxLength: number) =>
      line.replace(PLACEHOLDER, (name, at: number) => {
        const value = values.get(name);
        return value === undefined ? name : after(line.slice(0, at), fitLine(value, maxLength));
      });
    let maxLength = MAX_COMMIT_LINE;
    if (fill(maxLength).length <= MAX_COMMIT_LINE) return fill(maxLength);
    while (maxLength > MIN_VALUE && new TextEncoder().encode(fill(maxLength)).length > MAX_COMMIT_LINE) maxLength--;
    return fill(maxLength);
  });
}

/** The message in the `impl` style. A long one goes on over several lines, which git reads as one subject. */
export function implMessage({ topic, id, title }: CommitFacts): string {
  const words = defuse(oneLine(`impl(${topic}): T${id} — ${title}`)).split(' ');
  return wrapWords(words.map((word) => fitLine(word))).join('\n');
}

/** The template by which other tasks get a message like this one. Null when it shows no pattern. */
export function templateLike(message: string): string | null {
  if (isTemplate(message)) return message;
  const conventional = CONVENTIONAL.exec(message);
  if (conventional) return `{type}${conventional[2] ?? ''}: {subject}`;
  const prefix = PREFIX.exec(message)?.[0];
  if (!prefix) return null;
  return prefix + (/^\p{Ll}/u.test(message.slice(prefix.length)) ? '{subject}' : '{title}');
}

/** A value can be harmless alone and not after the words before it, as "ORCH-12" after "fix: ". */
function after(words: string, value: string): string {
  const lead = /[A-Za-z]+:? $/.exec(words)?.[0] ?? '';
  return defuse(lead + value).slice(lead.length);
}

function valuesOf({ title, id, topic, type, isIssue }: CommitFacts): Map<string, string> {
  // A checklist's marks, such as [P] and [US1], are no part of what the task does.
  const plain = oneLine(title).replace(/^(?:\[\w{1,12}\] )+/, '');
  const stated = CONVENTIONAL.exec(plain);
  const words = plain.slice(stated?.[0].length).replace(/\.+$/, '');
  const kind =
    type ?? stated?.[1] ?? TYPES.find(([, pattern]) => pattern.test(words))?.[0] ?? (isIssue ? 'fix' : 'feat');
  const subject = defuse(`${kind}: ${words}`).slice(kind.length + 2);
  return new Map([
    ['{title}', title],
    ['{id}', id],
    ['{topic}', topic],
    ['{type}', kind],
    ['{subject}', subject.replace(/^\p{Lu}\S*/u, (word) => word.toLowerCase()) || `task ${id}`],
  ]);
}
