import { itemText } from '../markdown/inline.ts';
import type { Heading, Line } from '../markdown/lines.ts';
import * as words from '../vocabulary.ts';

const STEP = new RegExp(
  `^(\\*\\*)?${words.STEP}[ \\t]?(\\d{1,6})(?:\\.\\d{1,3}|[a-z])?(?: ?[(（][^()（）]{1,60}[)）])?(\\*\\*)? ?(?:[:：—–]|[.-](?= |\\*))`,
  'i',
);
const NAMES_STEP = new RegExp(`${words.STEP}[ \\t]?\\d`, 'i');

export function stepHeadingOf(line: string, heading: Heading | null): Line['step'] {
  if (line.length < 5 || !NAMES_STEP.test(line)) return null;
  const text = heading?.text ?? itemText(line);
  const match = STEP.exec(text);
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
