export interface TaskHeading {
  id: string;
  title: string;
  done: boolean;
}

export interface GroupHeading {
  kind: string;
  id: string;
  title: string;
}

const TASK_WORDS = ['task', 'iteration'];
const GROUP_WORDS = ['phase', 'pr', 'wave', 'chunk', 'milestone', 'stage', 'part', 'step'];

export const ID = '[A-Za-z0-9]{1,12}(?:[.+–-][A-Za-z0-9]{1,12}){0,5}';
const TASK = new RegExp(`^(${TASK_WORDS.join('|')})[ \\t]+#?(${ID})`, 'i');
const GROUP = new RegExp(`^(${GROUP_WORDS.join('|')})[ \\t]+#?(${ID})`, 'i');
const SEPARATOR = /^(?:[:：—–]|--?(?=\s|$)|\.(?=\s|$)|$)/;
const REMARK = /^(?:\([^()]{1,60}\)|\[[^[\]]{1,60}\])/;
const LEADING_MARK = /^(?:\[[ xX-]\]|\[(?:done|completed?)\]|[\p{Extended_Pictographic}✓]\uFE0F?)[ \t]*/iu;

const TICK = '[✅✓✔☑]\\uFE0F?';
/** A mark stands apart from the title's words: "Show a ✓ icon" and "Set the state to DONE" are still to do. */
const DONE_MARKS = [
  new RegExp(`^(?:${TICK}|\\[[xX]\\])|${TICK}$|[:—–(-] ?${TICK}|${TICK} ?(?:\\(|[Dd]one|DONE|[Cc]omplete|COMPLETE)`),
  /[[(](?:done|completed?)(?:[ ,:]{1,2}\d[^)\]]{0,30})?[\])]/i,
  /(?:[—–]| -|\*\*) ?(?:DONE|COMPLETED?)(?:\*\*)?(?: ?\([^()]{0,40}\))?$/,
];

export function taskHeadingOf(text: string): TaskHeading | null {
  const heading = numberedHeading(text, TASK);
  // "Task 3 (continued)" goes on with a task, and "Iteration 0 (Setup)" describes a loop.
  if (!heading || (heading.title === '' && (text.endsWith(')') || heading.kind !== 'task'))) return null;
  return { id: heading.id, title: heading.title, done: isMarkedDone(text, heading.title) };
}

/** `1. Title`, which is a task only under a heading that announces tasks. */
export function bareTaskHeadingOf(text: string): TaskHeading | null {
  return /^\d/.test(text) ? taskHeadingOf(`Task ${text}`) : null;
}

export function announcesTasks(text: string): boolean {
  return /^(?:implementation )?(?:tasks|task list):?$/i.test(text);
}

export function groupHeadingOf(text: string): GroupHeading | null {
  return numberedHeading(text, GROUP);
}

/** The id in a heading that starts like a task's, whether or not it is one. */
export function mentionedTaskId(text: string): string | null {
  const [, word = '', id = ''] = TASK.exec(undecorated(text)) ?? [];
  return word.toLowerCase() === 'task' && /\d/.test(id) ? id : null;
}

/** The title on a `→ Open PR: "..."` line, or null for any other line. */
export function openPrTitleOf(text: string): string | null {
  const line = text.trim();
  const [whole, opening, closing] = /^(\*\*)?(?:→|->) ?(?:\*\*)?Open PR(\*\*)?:(?:\*\*)?/i.exec(line) ?? [];
  if (whole === undefined) return null;
  const bold = opening && !closing && !whole.endsWith('**');
  const title = line.slice(whole.length, bold && line.endsWith('**') ? -2 : undefined).trim();
  if (/^".*"$/s.test(title)) return title.slice(1, -1).replaceAll('\\"', '"');
  return /^(?:“.*”|‘.*’|'.*'|`[^`]*`)$/s.test(title) ? title.slice(1, -1) : title;
}

function numberedHeading(text: string, pattern: RegExp): GroupHeading | null {
  const plain = undecorated(text);
  const [whole, word = '', id = ''] = pattern.exec(plain) ?? [];
  if (whole === undefined || !/\d|^[A-Z]$|^[IVX]+$/.test(id)) return null;
  const rest = plain.slice(whole.length).trimStart().replace(LEADING_MARK, '').replace(REMARK, '').trimStart();
  const separator = SEPARATOR.exec(rest)?.[0];
  if (separator === undefined) return null;
  return { kind: word.toLowerCase(), id, title: rest.slice(separator.length).trim() };
}

/** Takes off what stands before the heading's first word: a status mark, bold, strike-through. */
function undecorated(text: string): string {
  const plain = text.replace(LEADING_MARK, '');
  const wrapper = /^(?:\*\*|~~)/.exec(plain)?.[0];
  return wrapper ? plain.slice(wrapper.length).replace(wrapper, '') : plain;
}

function isMarkedDone(text: string, title: string): boolean {
  const struck = text.startsWith('~~') || /^~~[^~]+~~(?:$| ?[—–(-])/.test(title);
  return struck || DONE_MARKS.some((mark) => mark.test(text));
}
