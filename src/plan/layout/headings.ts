import { itemText } from '../markdown/inline.ts';
import type { Heading, Line } from '../markdown/lines.ts';
import type { Group, Task } from '../model.ts';
import * as words from '../vocabulary.ts';

export type TaskHeading = Pick<Task, 'id' | 'title' | 'done'>;
type GroupHeading = Pick<Group, 'kind' | 'id' | 'title'>;

export const ID = '[A-Za-z0-9]{1,12}(?:[.+–-][A-Za-z0-9]{1,12}){0,5}';
/** An id that needs no word before it, such as `T001` or `TASK-12`. */
export const CODE = '(?:T-?\\d{1,5}|TASK-\\d{1,5})(?:[.-]\\d{1,3}){0,3}(?:-?[A-Za-z]\\d?)?(?![A-Za-z0-9])';

const DEEPEST_TASK_LEVEL = 4;
const GAP = '(?:[ \\t]+#?|-?(?=\\d))';
const TASK = new RegExp(`^(${words.TASK})${GAP}(${ID}(?: ?[+&/] ?(?=\\d)${ID}){0,5})`, 'i');
const CODED_TASK = new RegExp(`^()\\[?(${CODE})\\]?`);
const GROUP = new RegExp(
  `^(${words.PHASE}|${words.STEP}|pr|pull request|wave|chunk|milestone|stage|part|batch|sprint|(?:task )?group)${GAP}(${ID})`,
  'i',
);
const PHASE = new RegExp(`^${words.PHASE}$`);
const STEP = new RegExp(`^${words.STEP}$`);
export const SEPARATOR = /^(?:[:：—–－―·・|、．→]{1,2}|--?(?=\s|$)|[.)](?!\d)|$)/;
export const REMARK = /^(?:[(（](?:[^()（）]|\([^()]{0,40}\)){1,120}[)）] ?|\[[^[\]]{1,60}\] ?){1,3}/;
const LEADING_MARK = /^(?:\[[ xX~-]\]|\[(?:done|completed?)\]|[\p{Extended_Pictographic}✓]\uFE0F?)[ \t]*/iu;
const OPEN_PR =
  /^[ \t]*(?:[>*-] )?(\*\*|[_*`])?(?:[→➔➜⟶⇒]|➡\uFE0F?|--?>|=>|&rarr;)[ \t]*(?:\*\*)?Open[ \t]+PR(\*\*)? ?[:：](\*\*)?/i;

const TICK = '[✅✓✔☑]\\uFE0F?';
/** A mark stands apart from the title's words: "Show a ✓ icon" and "Set the state to DONE" are still to do. */
const DONE_MARKS = [
  new RegExp(`^(?:${TICK}|\\[[xX]\\])|${TICK}$|[:—–(-] ?${TICK}|${TICK} ?(?:\\(|[Dd]one|DONE|[Cc]omplete|COMPLETE)`),
  /[[(](?:done|completed?)(?:[ ,:]{1,2}\d[^)\]]{0,30})?[\])]/i,
  /(?:[—–]| -|\*\*) ?(?:DONE|COMPLETED?)(?:\*\*)?(?: ?\([^()]{0,40}\))?$/,
  /(?:[—–]| -) (?:done|completed?)$|[(（【[](?:已完成|完了|완료|erledigt)[)）】\]]/i,
];

const PARTLY = new RegExp(`${TICK} ?[(—–-]? ?(?:partial(?:ly)?|partly|mostly|in progress)\\b`, 'i');
const DROPPED_WORD =
  "(?:skipped|cancell?ed|dropped|rejected|abandoned|obsolete|superseded|won'?t (?:do|fix)|not needed)";
/** The word stands apart, as in "(skipped)" or after a struck title: "Count skipped rows" is still to do. */
const DROPPED = new RegExp(
  `[[(]${DROPPED_WORD}(?:[\\])]|[:,;] | [—–-] )|(?:[—–❌]| -) ?\\*{0,2}${DROPPED_WORD}\\*{0,2}(?:$|:| \\()|^(?:[\\w.:]{1,12} ){0,2}~~[^~]+~~\\W{1,6}(?:${DROPPED_WORD}|skip|removed|done|n/a)\\b|\\*\\*${DROPPED_WORD}\\*\\*$`,
  'i',
);

const STEP_HEADING = new RegExp(
  `^(\\*\\*)?${words.STEP}[ \\t]?(\\d{1,6})(?:\\.\\d{1,3}|[a-z])?(?: ?[(（][^()（）]{1,60}[)）])?(\\*\\*)? ?(?:[:：—–]|[.-](?= |\\*))`,
  'i',
);
const NAMES_STEP = new RegExp(`${words.STEP}[ \\t]?\\d`, 'i');

const WEAKER_FORMS = [
  // `T001: Title`
  (text: string) => asTask(numberedHeading(text, CODED_TASK, true), text),
  // `Task 1 Title`, which is a task only in a plan that writes all of them so.
  (text: string) => (mentionedTaskId(text) === null ? null : asTask(numberedHeading(text, TASK, true), text)),
];

/** The headings that start tasks. A weaker form counts only in a plan that has none of a stronger one. */
export function findTaskHeadings(lines: readonly Line[]): Map<Line, TaskHeading> {
  const headings = lines.filter(({ heading }) => heading && heading.level <= DEEPEST_TASK_LEVEL);
  const find = (read: (heading: Heading) => TaskHeading | null) => {
    const found = new Map<Line, TaskHeading>();
    for (const line of headings) {
      const task = line.heading && read(line.heading);
      if (task) found.set(line, task);
    }
    return found;
  };
  const named = find(({ text }) => taskHeadingOf(text));
  if (named.size > 0) return named;
  for (const read of WEAKER_FORMS) {
    const found = find(({ text }) => read(text));
    // One such heading, or several about one task, is more likely a note.
    if (new Set(Array.from(found.values(), ({ id }) => id)).size > 1) return found;
  }
  let listLevel: number | null = null;
  return find(({ level, text }) => {
    if (listLevel !== null && level <= listLevel) listLevel = null;
    // Under a top-level "Tasks" title, numbered headings are the sections of a checklist.
    if (level > 1 && announcesTasks(text)) listLevel = level;
    return listLevel === level - 1 ? bareTaskHeadingOf(text) : null;
  });
}

export function taskHeadingOf(text: string): TaskHeading | null {
  const heading = numberedHeading(text, TASK);
  // "Task 3 (continued)" goes on with a task, and "Iteration 0 (Setup)" describes a loop.
  if (!heading || (heading.title === '' && (text.endsWith(')') || heading.kind === 'iteration'))) return null;
  return asTask(heading, text);
}

/** `1. Title`, which is a task only under a heading that announces tasks. */
function bareTaskHeadingOf(text: string): TaskHeading | null {
  if (!/^\d/.test(undecorated(text))) return null;
  return asTask(numberedHeading(`Task ${undecorated(text)}`, TASK), text);
}

function announcesTasks(text: string): boolean {
  return /^(?:implementation )?(?:tasks|task list|task breakdown):?$/i.test(text);
}

export function groupHeadingOf(text: string): GroupHeading | null {
  const heading = numberedHeading(text, GROUP, true);
  if (!heading) return null;
  const { kind } = heading;
  if (kind !== 'pr' && kind !== 'pull request') {
    return { ...heading, kind: PHASE.test(kind) ? 'phase' : STEP.test(kind) ? 'step' : kind };
  }
  // A PR section makes a branch, so "PR 378 review notes" must not pass for one.
  return numberedHeading(text, GROUP) && { ...heading, kind: 'pr' };
}

/** The id in a heading that starts like a task's, whether or not it is one. */
export function mentionedTaskId(text: string): string | null {
  const match = TASK.exec(undecorated(text));
  const id = match?.[2] ?? '';
  return /\d/.test(id) && match?.[1]?.toLowerCase() !== 'iteration' ? id : null;
}

/** The title on a `→ Open PR: "..."` line, or null for any other line. */
export function openPrTitleOf(text: string): string | null {
  const match = text.length < 9 ? null : OPEN_PR.exec(text);
  if (!match) return null;
  const [whole, opening, closing, closingLate] = match;
  const rest = text.slice(whole.length).trim();
  const wrapper = opening && !closing && !closingLate && rest.endsWith(opening) ? opening : '';
  const title = rest
    .slice(0, rest.length - wrapper.length)
    .trim()
    .replace(/^\*\*(.*)\*\*$/s, '$1');
  if (/^".*"\.?$/s.test(title)) return title.slice(1, title.lastIndexOf('"')).replaceAll('\\"', '"');
  return /^(?:[“”„＂].*[“”＂]|‘.*’|«.*»|「.*」|'.*'|`[^`]*`)$/s.test(title) ? title.slice(1, -1).trim() : title;
}

/** Whether a heading or an item says that its work was decided against. */
export function isDropped(text: string): boolean {
  return DROPPED.test(text.slice(0, 400));
}

export function asTask(heading: GroupHeading | null, text: string): TaskHeading | null {
  if (!heading) return null;
  const { id, title } = heading;
  const isStruck = /^(?:\*\*)?~~/.test(text) || /^~~[^~]+~~(?:$| ?[—–(-])/.test(title);
  return { id, title, done: isStruck || isDropped(text) || hasDoneMark(text) };
}

export function hasDoneMark(text: string): boolean {
  return DONE_MARKS.some((mark) => mark.test(text)) && !PARTLY.test(text);
}

function numberedHeading(text: string, pattern: RegExp, spaceWillDo = false): GroupHeading | null {
  const plain = undecorated(text);
  const match = pattern.exec(plain);
  if (!match) return null;
  const [whole, word = '', id = ''] = match;
  // Templates end with "Task N-1" and "Task N", and authors leave them so.
  if (!/\d|^[A-Z]$|^[IVX]+$|^[A-Z][.-][A-Za-z]$|^(?:[Ff]inal|FINAL|[Ll]ast|LAST)$/.test(id)) return null;
  const kind = word.toLowerCase().replace('task group', 'group');
  const after = plain.slice(whole.length).trimStart();
  const rest = after.replace(LEADING_MARK, '').replace(REMARK, '').trimStart();
  const separator = SEPARATOR.exec(rest)?.[0];
  if (separator !== undefined && (rest !== '' || !spaceWillDo)) {
    return { kind, id, title: rest.slice(separator.length).trim() };
  }
  return spaceWillDo && /\d/.test(id) ? { kind, id, title: after } : null;
}

/** Takes off what stands before the heading's first word: a status mark, bold, strike-through. */
export function undecorated(text: string): string {
  let plain = text.replace(LEADING_MARK, '');
  for (const wrapper of ['~~', '**', '__']) {
    if (plain.startsWith(wrapper)) plain = plain.slice(2).replace(wrapper, '').replace(LEADING_MARK, '');
  }
  // Full-width digits become plain ones, in the id only.
  return plain.replace(/^([^:：０-９]{0,12})([０-９][０-９．]{0,9})/, (_, word, id) => word + id.normalize('NFKC'));
}

/** An `→ Open PR` line is for klique, and no part of the text around it. */
export function isOpenPrLine({ fenced, text }: Line): boolean {
  return !fenced && openPrTitleOf(text) !== null;
}

export function stepHeadingOf(line: string, heading: Heading | null): Line['step'] {
  if (line.length < 5 || !NAMES_STEP.test(line)) return null;
  const text = heading?.text ?? itemText(line);
  const match = STEP_HEADING.exec(text);
  if (!match) return null;
  const [whole, opening, number, closing] = match;
  if (!(opening || heading || /^[-*+] \[.\] /.test(line))) return null;
  const rest = text.slice(whole.length);
  const end = opening && !closing ? closingBold(rest) : -1;
  return { number: Number(number), title: (end > 0 ? rest.slice(0, end) : rest.slice(end === 0 ? 2 : 0)).trim() };
}

/** Skips the stars of a glob in a code span. */
function closingBold(text: string): number {
  return (text.includes('`') ? text.replace(/`[^`]*`/g, (span) => ' '.repeat(span.length)) : text).indexOf('**');
}
