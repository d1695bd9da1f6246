import { oneLine } from '../text/printable.ts';
import { clip } from '../text/words.ts';

const MAX_TITLE = 72;
const FRONT_MATTER = /^---\n[\w-]+:.*\n(?:.*\n)*?---\n(?=\s*\S)/;
/** The marks of a heading, a quote, a list or a checkbox, and a task's number. */
const LEAD = /^(?:(?:#{1,6}|[>*+-]|\d+[.)]|\[[ xX]\]|Task \d+:) )+/;
/** A full stop after a short word, as in "e.g. The", may end no sentence. */
const SENTENCE_END = /(?<=[^\s.]{4})\. (?=\p{Lu})|。/u;

/** A title for free text: the first sentence of its first line with words, cut between words. */
export function titleFromText(text: string): string {
  const lines = text.replace(FRONT_MATTER, '').split('\n');
  const line = lines.find((one) => /[\p{L}\p{N}]/u.test(one) && !/^\s*(?:```|~~~)\w*\s*$/.test(one)) ?? text;
  const words = oneLine(line).replace(LEAD, '');
  const title = words.split(SENTENCE_END)[0]?.replace(/[.:]$/, '') || words;
  return title.length > MAX_TITLE ? clip(title, MAX_TITLE).replace(/(?<=.{30}),? \S*…$/, '…') : title;
}
