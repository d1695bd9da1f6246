import { oneLine } from '../text/printable.ts';
import { code } from './markdown.ts';

/** A zero-width space. Nobody sees it, and no forge finds a reference or a link across it. */
const BREAK = '\u200b';

/** What acts even in a commit message: a mention, an issue's number or address, and an order to skip CI. */
const REFERENCE =
  /(?<!\w)@(?=\w)|[#!](?=\d)|\bgh-(?=\d)|\/(?=(?:issues|pulls?|merge_requests|work_items)\/\d)|\[(?=(?:skip|no|ci|actions)[ _-])/gi;

/** Every ASCII mark but these few, which mean nothing to a forge inside a line. Nor does `_` inside a word. */
const MARK = /(?![,.;'"()?/=+>-]|:[\s\d]|(?<=[a-z\d])_[a-z\d])[!-/:-@[-`{-~]/gi;
const MARKUP = /[*_[\]~|$^{}]/;
const ESCAPES: Record<string, string> = { '<': '&lt;', '&': `&amp;${BREAK}`, '`': '&grave;', '\\': '&bsol;' };

/** One line for where markdown is not read: a title, and the commit message that a squash merge makes of it. */
export function inertLine(text: string): string {
  return oneLine(text).replace(REFERENCE, `$&${BREAK}`);
}

/** A code span that the text cannot end. A squash merge may copy it into a commit message, where a span guards nothing. */
export function inertCode(text: string): string {
  const line = inertLine(text);
  return line && code(line);
}

/**
 * One line of markdown that a forge shows as these very words, and does not act on. Only letters, digits and plain
 * punctuation pass as they are. So all that can start markup is the code spans, and those are written anew.
 */
export function inert(text: string): string {
  const parts = oneLine(text).split(/(?<!`)`([^`]+)`(?!`)/);
  const line = parts.map((part, index) => (index % 2 ? inertCode(part) : inertWords(part))).join('');
  // At the start of a line, more marks have a meaning: a list, a quote, a command to the forge.
  return line.replace(/^(?![\p{L}`]|$)/u, BREAK);
}

function inertWords(text: string): string {
  return text
    .replace(MARK, (mark) => ESCAPES[mark] ?? `${MARKUP.test(mark) ? '\\' : ''}${mark}${BREAK}`)
    .replace(REFERENCE, `$&${BREAK}`)
    .replace(/www(?=\.)/gi, `$&${BREAK}`);
}
